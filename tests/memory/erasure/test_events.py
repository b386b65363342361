import pytest
from django.db import transaction

from memory.conversations.models import Message
from memory.core.errors import Conflict
from memory.erasure import replay, services
from memory.memories import verdicts
from tests.fixtures.conversations import say
from tests.fixtures.events import VET, happened, occasions
from tests.fixtures.memories import day, remember, texts


def told(actor, on):
    """An event that was learned from a round of its day."""
    say(actor, VET, f"Noted: {VET}", at=day(on))
    event = happened(actor, on)
    event.sources.update(message=Message.objects.get(role="user", at=day(on)))
    return event


def still_said():
    return [message.at.day for message in Message.objects.filter(content__contains="Biscuit").order_by("at")]


def erase(actor, memory_id):
    services.erase_memory(actor, memory_id=memory_id)


def empty_trash(actor, memory_id):
    verdicts.trash_memory(actor, memory_id=memory_id)
    services.empty_trash(actor)


@pytest.mark.parametrize("remove", [erase, empty_trash])
def test_erasing_takes_one_occasion_for_good(owner, remove):
    first, second = told(owner, 1), told(owner, 8)
    remove(owner, first.id)
    assert (still_said(), second.sources.get().quote) == ([8, 8], VET)
    with pytest.raises(Conflict):
        happened(owner, 1, told=20)
    happened(owner, 15)
    assert occasions() == [(8, None), (15, None)]


def test_words_that_were_not_learned_yet_go_only_if_they_tell_of_that_day(owner):
    event = told(owner, 1)
    say(owner, f"Yesterday {VET}", "Good.", at=day(2))
    say(owner, VET, f"Noted: {VET}", at=day(8))
    erase(owner, event.id)
    assert still_said() == [8, 8]


def test_a_rejected_or_trashed_event_stands_for_its_own_day(owner):
    rejected, trashed = told(owner, 1), told(owner, 8)
    verdicts.reject_memory(owner, memory_id=rejected.id)
    verdicts.trash_memory(owner, memory_id=trashed.id)
    assert happened(owner, 1).status == "rejected"
    happened(owner, 15)
    assert (occasions(), still_said()) == ([(15, None)], [1, 1, 8, 8])


def test_events_that_were_written_together_keep_their_own_quotes(owner):
    first, *others = happened(owner, 1, 62, told=9), happened(owner, 8, told=9)
    erase(owner, first.id)
    assert [event.sources.get().quote for event in others] == [VET]


def test_one_message_may_tell_of_two(owner):
    again = f"Yesterday {VET}"
    say(owner, f"{VET} {again}", "Good.", at=day(9))
    first, second = happened(owner, 9), happened(owner, 8, text=again, told=9)
    for event in (first, second):
        event.sources.update(message=Message.objects.get(role="user"))
    erase(owner, first.id)
    assert (occasions(), second.sources.get().quote) == ([(8, None)], again)
    assert Message.objects.get(role="user").content == f"[erased] {again}"


def test_the_same_telling_under_another_kind_goes_too(owner):
    remember(owner, VET, on=1, kind="fact")
    first, _second = told(owner, 1), told(owner, 8)
    erase(owner, first.id)
    happened(owner, 15)
    assert (texts(), still_said()) == ([VET, VET], [8, 8])


def test_words_that_were_erased_with_no_day_do_not_return_as_an_event(owner):
    erase(owner, remember(owner, VET, kind="fact").id)
    with pytest.raises(Conflict):
        happened(owner, 1)


def test_a_restore_erases_that_occasion_again_and_no_other(owner, tmp_path):
    first, _second = told(owner, 1), told(owner, 8)
    with transaction.atomic():  # Rolling back stands in for restoring a backup made here.
        erase(owner, first.id)
        replay.save_log(tmp_path / "log.jsonl")
        transaction.set_rollback(True)
    replay.replay_log(tmp_path / "log.jsonl")
    assert (occasions(), still_said()) == ([(8, None)], [8, 8])
    with pytest.raises(Conflict):
        happened(owner, 1)
