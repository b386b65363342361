import pytest

from memory.core.errors import Forbidden
from memory.identity.applications.services import create_application
from memory.identity.applications.users import inspect_user
from memory.identity.keys import create_key
from memory.identity.spaces.services import create_space
from memory.notes.services import create_note
from tests.fixtures.people import Api, api


@pytest.mark.parametrize("act", ["note", "key", "space"])
def test_an_inspector_is_told_to_stop_inspecting(tenant_admin, act):
    bot = create_application(tenant_admin, name="Bot", inspectors=["tenant-admin"])
    secret = create_key(tenant_admin, name="bot", scope="delegate", application=bot.id).secret
    inspecting = inspect_user(tenant_admin, user_id=Api(secret, {"Daybook-User": "c1"}).get("/me").json()["id"])
    acts = {
        "note": lambda: create_note(inspecting, body="Text"),
        "key": lambda: create_key(inspecting, name="Key", scope="read"),
        "space": lambda: create_space(inspecting, name="Space"),
    }
    with pytest.raises(Forbidden, match=r"inspecting c1.*Stop inspecting"):
        acts[act]()


def test_the_last_owner_is_told_how_to_leave(owner, team, tenant_admin):
    own, other = (api(actor).delete("/spaces/team/members/owner") for actor in (owner, tenant_admin))
    assert (own.status_code, other.status_code) == (409, 409)
    assert "You are the only active owner of Team. First make someone else an owner, or erase" in own.text
    assert "owner is the only active owner of Team." in other.text
