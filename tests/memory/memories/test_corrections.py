from itertools import permutations

import pytest

from memory.core.errors import Conflict, Forbidden
from memory.identity.spaces.projects import create_project
from memory.identity.spaces.services import update_space
from memory.memories.models import Memory
from memory.memories.services import update_memory
from memory.memories.verdicts import accept_memory, reject_memory, restore_memory, trash_memory
from tests.fixtures.memories import day, remember, texts
from tests.fixtures.people import agent, api

KYOTO, OSAKA, NARA = "I live in Kyoto.", "I moved to Osaka.", "I live in Nara."


def test_a_correction_ends_the_old_memory_and_links_to_it(owner):
    old, new = remember(owner, KYOTO, on=1), remember(owner, OSAKA, on=5)
    old.refresh_from_db()
    assert (old.status, old.superseded_by, old.ended_at) == ("superseded", new, day(5))
    assert old.passages.exists()


def test_the_time_said_decides_in_any_order_of_storing(owner):
    for order in permutations([(KYOTO, 1), (OSAKA, 5), (NARA, 9)]):
        for text, on in order:
            remember(owner, text, on=on)
        assert texts() == [NARA], order
        Memory.objects.all().delete()


def test_saying_the_old_thing_after_its_correction_is_news(owner):
    for text, on in [(KYOTO, 1), (OSAKA, 5), (KYOTO, 3)]:
        remember(owner, text, on=on)
    assert (texts(), texts("superseded")) == ([OSAKA], [KYOTO])
    remember(owner, KYOTO, on=9)
    assert (texts(), texts("superseded")) == ([KYOTO], [KYOTO, OSAKA])


def test_a_restatement_outdates_a_correction_that_arrives_late(owner):
    for text, on in [(KYOTO, 1), (KYOTO, 9), (OSAKA, 5)]:
        remember(owner, text, on=on)
    assert texts() == [KYOTO]


def test_nothing_crosses_speaker_data_source_project_or_space(owner, team):
    project = create_project(owner, path="site")
    places = [{}, {"data_source": "crm"}, {"project": project.id}, {"space": "team"}]
    places += [{"speaker": name, "own": False} for name in ("Ann", "Bo")]
    for place in places:
        remember(owner, KYOTO, on=1, **place)
    assert len(texts()) == len(places)
    for number, place in enumerate(places, 1):
        remember(owner, OSAKA, on=2, **place)
        assert len(texts("superseded")) == number


def test_a_pending_correction_ends_nothing_until_accepted(owner):
    remember(owner, KYOTO, on=1)
    update_space(owner, space="personal", hold_for_review=True)
    new = remember(owner, OSAKA, on=2)
    assert texts() == [KYOTO]
    accept_memory(owner, memory_id=new.id)
    assert texts() == [OSAKA]


@pytest.mark.parametrize("undo", [trash_memory, reject_memory])
def test_undoing_a_correction_brings_back_what_it_ended(owner, undo):
    remember(owner, KYOTO, on=1)
    new = remember(owner, OSAKA, on=2)
    undo(owner, memory_id=new.id)
    assert texts(ended_at=None, superseded_by=None) == [KYOTO]
    restore_memory(owner, memory_id=new.id)
    assert texts() == [OSAKA]


def test_undoing_the_middle_of_a_chain_leaves_the_latest(owner):
    _, middle, last = (remember(owner, text, on=on) for on, text in enumerate([KYOTO, OSAKA, NARA], 1))
    trash_memory(owner, memory_id=middle.id)
    assert (texts(), texts("superseded", superseded_by=last)) == ([NARA], [KYOTO])


def test_editing_a_correction_reconsiders_what_it_ends(owner):
    remember(owner, KYOTO, on=1)
    new = remember(owner, OSAKA, on=2)
    update_memory(owner, memory_id=new.id, text="My sister moved to Osaka.")
    assert texts("superseded") == []
    restore_memory(owner, memory_id=new.id, version=1)
    assert texts() == [OSAKA]


def test_a_person_can_overrule_a_supersession_for_good(owner):
    old = remember(owner, KYOTO, on=1)
    remember(owner, OSAKA, on=2)
    restore_memory(owner, memory_id=old.id)
    remember(owner, OSAKA, on=3)
    assert texts() == [KYOTO, OSAKA]


@pytest.mark.parametrize(
    ("rejected", "reworded", "other"),
    [
        ("I drink green tea at work.", "At work I usually drink green tea", "I drink black tea at work."),
        ("I collect old stamps.", "i collect stamps, old stamps", "I don't collect old stamps."),
        ("我周末喜欢去公园跑步。", "我周末经常喜欢去公园跑步", "我周末不喜欢去公园跑步。"),
        ("週末は公園でテニスをします。", "週末はよく公園でテニスをする", "週末は公園でサッカーをします。"),
    ],
)
def test_what_was_rejected_stays_out_in_other_words_too(owner, rejected, reworded, other):
    memory = reject_memory(owner, memory_id=remember(owner, rejected).id)
    assert remember(owner, rejected) == memory
    with pytest.raises(Conflict):
        remember(owner, reworded)
    remember(owner, other)
    assert texts() == [other]


def test_only_a_person_overrides_a_rejection(owner):
    reject_memory(owner, memory_id=remember(owner, KYOTO).id).delete()
    assert api(owner).post("/memories", {"text": KYOTO}).json()["code"] == "buried"
    assert agent(owner).post("/memories", {"text": KYOTO, "override": True}).status_code == Forbidden.status
    assert api(owner).post("/memories", {"text": KYOTO, "override": True}).json()["status"] == "accepted"
