from datetime import date

import pytest
import time_machine
from django.urls import reverse

from memory.conversations.models import Message
from memory.memories import verdicts
from memory.memories.ledger import open_ledger
from memory.memories.services import update_memory
from reflection.extraction.candidates import SignalCandidate
from reflection.profile.services import get_profile
from reflection.signals import raising, services
from reflection.signals.models import Signal, SignalSource
from tests.fixtures.changes import hear
from tests.fixtures.memories import day
from tests.fixtures.people import api, pages

PROMISE = "I will send Marta the draft by Friday."
FRIDAY = date(2026, 3, 6)


@pytest.fixture(autouse=True)
def clock():
    with time_machine.travel(day(3)) as clock:
        yield clock


@pytest.fixture
def promise(owner):
    """It was said on Monday, 2 March."""
    memory = hear(owner, PROMISE, 2, kind="commitment")
    raise_from(memory.space, PROMISE)
    return memory


def raise_from(space, words):
    candidate = SignalCandidate(kind="deadline", text=words, quote=words, message=0, confidence=1, due=FRIDAY)
    with open_ledger(space) as ledger:
        raising.raise_signal(ledger, candidate, Message.objects.filter(content=words).latest("at"))


def listed(actor, query=""):
    return [(signal["text"], signal["due"]) for signal in api(actor).get(f"/signals{query}").json()["results"]]


@pytest.mark.parametrize(
    ("edited_on", "text", "due"),
    [
        (3, "I will send Marta the draft by 20 March.", "2026-03-20"),
        (3, "I will send Marta the draft tomorrow.", "2026-03-03"),
        (10, "I will send Marta the draft by Thursday.", "2026-03-12"),
        (10, "I will send Marta the draft by 9 March.", "2026-03-09"),
        (10, "I will send Martha the draft by Friday.", "2026-03-06"),
        (3, "I will send Marta the draft.", None),
        (3, "3月20日把草稿发给 Marta。", "2026-03-20"),
    ],
)
def test_an_edit_gives_the_signal_its_text_and_date(owner, promise, clock, edited_on, text, due):
    Message.objects.all().delete()
    clock.move_to(day(edited_on))
    update_memory(owner, memory_id=promise.id, text=text)
    assert listed(owner) == [(text, due)]
    verdicts.restore_memory(owner, memory_id=promise.id, version=1)
    assert listed(owner)[0][0] == PROMISE


def test_a_later_change_to_the_signal_stands(owner, promise):
    update_memory(owner, memory_id=promise.id, text="I will send Marta the draft by 20 March.")
    services.update_signal(owner, signal_id=Signal.objects.get().id, text="Draft to Marta", due=date(2026, 4, 1))
    verdicts.keep_memory(owner, memory_id=promise.id)
    update_memory(owner, memory_id=promise.id, category="work")
    verdicts.trash_memory(owner, memory_id=promise.id)
    verdicts.restore_memory(owner, memory_id=promise.id)
    assert listed(owner) == [("Draft to Marta", "2026-04-01")]


@pytest.mark.parametrize("act", [verdicts.trash_memory, verdicts.reject_memory])
def test_the_signal_goes_and_comes_back_with_its_memory(owner, promise, act):
    act(owner, memory_id=promise.id)
    assert (listed(owner), len(listed(owner, "?status=trashed"))) == ([], 1)
    assert PROMISE not in pages(owner).get(reverse("admin:agenda")).text
    verdicts.restore_memory(owner, memory_id=promise.id)
    assert listed(owner) == [(PROMISE, "2026-03-06")]


@pytest.mark.parametrize("close", [services.complete_signal, services.dismiss_signal])
def test_what_a_person_closed_stays_closed(owner, promise, close):
    closed = close(owner, signal_id=Signal.objects.get().id)
    update_memory(owner, memory_id=promise.id, text="I will send Marta the draft by 20 March.")
    verdicts.trash_memory(owner, memory_id=promise.id)
    verdicts.restore_memory(owner, memory_id=promise.id)
    assert Signal.objects.values_list("closed_as", "text").get() == (closed.closed_as, PROMISE)


def test_a_signal_that_was_also_said_in_other_words_stays(owner, promise):
    SignalSource.objects.create(signal=Signal.objects.get(), quote="Marta's draft is due on Friday.", at=day(3))
    verdicts.trash_memory(owner, memory_id=promise.id)
    assert len(listed(owner)) == 1


def test_another_memory_from_the_same_quote_leaves_the_signal_alone(owner, promise):
    other = hear(owner, "Marta is my editor.", 2)
    other.sources.update(quote=PROMISE, at=promise.at)
    update_memory(owner, memory_id=other.id, text="Marta is my agent.")
    verdicts.trash_memory(owner, memory_id=other.id)
    assert listed(owner) == [(PROMISE, "2026-03-06")]


def test_rejected_words_that_are_said_again_stay_off_the_agenda(owner, promise):
    verdicts.reject_memory(owner, memory_id=promise.id)
    with open_ledger(promise.space) as ledger:  # Learning stores both before the ledger closes.
        hear(owner, PROMISE, 3, kind="commitment")
        raise_from(promise.space, PROMISE)
        promise.refresh_from_db()
        ledger.memories[promise.id] = promise
    assert listed(owner) == []
    verdicts.restore_memory(owner, memory_id=promise.id)
    assert len(listed(owner)) == 1


def test_the_profile_line_follows_too(owner):
    def lines():
        return [line.text for line in get_profile(owner).preferences]

    memory = hear(owner, "I prefer short reports.", 2, kind="preference")
    update_memory(owner, memory_id=memory.id, text="I prefer long reports.")
    assert lines() == ["I prefer long reports."]
    verdicts.reject_memory(owner, memory_id=memory.id)
    assert lines() == []
    verdicts.restore_memory(owner, memory_id=memory.id)
    assert lines() == ["I prefer long reports."]
