import threading

import pytest

from memory.core import admission
from memory.core.errors import Unavailable
from tests.support.waiting import wait_until


@pytest.fixture
def runs():
    """Starts a request, and says whether it runs at once."""
    places = []

    def start(tenant, user):
        places.append(place := admission.Place())
        thread = threading.Thread(target=place.take, args=(tenant, user), daemon=True)
        thread.start()
        wait_until(lambda: not thread.is_alive() or place in admission._waiting)
        return place not in admission._waiting

    yield start
    while admission._tenants:
        for place in places:
            place.leave()
    assert not admission._waiting


def test_a_user_leaves_places_to_colleagues_and_a_tenant_to_others(runs):
    assert [runs("acme", "ann") for _ in range(7)] == [True] * 6 + [False]
    assert [runs("acme", "bob") for _ in range(3)] == [True, True, False]
    assert all(runs("rival", user) for user in range(8))
    assert [runs("third", "cho") for _ in range(2)] == [True, False]


def test_a_tenant_cannot_take_every_thread_by_waiting(runs, monkeypatch):
    monkeypatch.setattr(admission, "MOST_WAITING", 2)
    assert sum(runs("acme", "ann") for _ in range(8)) == 6
    with pytest.raises(Unavailable, match="Too many"):
        admission.Place().take("acme", "ann")
    assert runs("rival", "bob")


def test_a_request_that_waits_for_an_outside_service_frees_its_place(runs, settings):
    settings.DAYBOOK_WEB_THREADS = 1
    token = admission.current_place.set(place := admission.Place())
    admission.admit("acme", "ann")
    with admission.stand_aside():
        (other := admission.Place()).take("acme", "bob")
        other.leave()
    assert not runs("acme", "bob")
    place.leave()
    admission.current_place.reset(token)
