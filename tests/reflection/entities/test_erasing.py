import pytest
from django.db import transaction

from memory.erasure import replay
from memory.memories.models import Memory
from reflection.entities.models import Entity
from reflection.entities.services import get_entity, update_entity
from reflection.reader.tags import Named
from reflection.signals.models import Signal
from reflection.signals.services import create_signal
from tests.fixtures.entities import BISCUIT, link, subject
from tests.fixtures.memories import remember, texts
from tests.fixtures.people import api
from tests.memory.erasure.helpers import tables_holding

ZORA = Named("person", "Zorabel")


@pytest.fixture(autouse=True)
def _keywords_only(settings):
    settings.DAYBOOK_EMBEDDER = settings.DAYBOOK_RERANKER = ""


@pytest.fixture
def zora(owner):
    subject(owner, "Biscuit hates baths.", BISCUIT)
    entity = subject(owner, "Zorabel walks Biscuit on Mondays.", ZORA, BISCUIT)
    link(trashed := remember(owner, "Zorabel owns a boat."), ZORA)
    api(owner).delete(f"/memories/{trashed.id}")
    link(create_signal(owner, text="Pay Zorabel."), ZORA)
    api(owner).patch(f"/entities/{entity}", {"name": "Zorabel Quixley"}, headers={"Idempotency-Key": "one"})
    return entity


def test_erasing_it_alone_leaves_what_is_about_it(owner, zora):
    assert not any(api(owner).post(f"/entities/{zora}/erase").json().values())
    assert (Memory.objects.count(), Signal.objects.count(), tables_holding("Quixley")) == (3, 1, [])


def test_erasing_what_is_about_it_removes_what_was_counted(owner, zora):
    client = api(owner)
    counted = client.get(f"/entities/{zora}/erasure?memories=true").json()
    assert (counted["memories"], counted["signals"]) == (2, 1)
    assert client.post(f"/entities/{zora}/erase", {"memories": True}).json() == counted
    assert (tables_holding("Zorabel"), texts(), Entity.objects.count()) == ([], ["Biscuit hates baths."], 1)


@pytest.mark.parametrize(("memories", "word"), [(True, "Zorabel"), (False, "Quixley")])
def test_a_restore_repeats_it(owner, zora, tmp_path, memories, word):
    with transaction.atomic():
        api(owner).post(f"/entities/{zora}/erase", {"memories": memories})
        replay.save_log(tmp_path / "log.jsonl")
        transaction.set_rollback(True)
    replay.replay_log(tmp_path / "log.jsonl")
    assert tables_holding(word) == []


def test_erased_words_leave_the_names_that_a_person_gave(owner, zora):
    link(memory := remember(owner, "Zorabel Quixley is the Duchess of Pier Nine."), ZORA)
    update_entity(owner, entity_id=zora, aliases=[memory.text, "the duchess", "Zee"])
    api(owner).post(f"/memories/{memory.id}/erase")
    assert get_entity(owner, entity_id=zora).aliases == ["Zee", "Zorabel"]
    assert tables_holding("Quixley") == tables_holding("duchess") == []


def test_it_goes_with_its_last_signal_when_the_trash_is_emptied(owner):
    [entity] = link(create_signal(owner, text="Pay Zorabel."), ZORA)
    update_entity(owner, entity_id=entity, name="Zorabel Quixley")
    Signal.objects.update(closed_as="trashed")
    api(owner).post("/trash/erase")
    assert tables_holding("Zorabel") == []
