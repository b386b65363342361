import pytest
import time_machine

from memory.conversations.models import Message
from memory.conversations.services import set_outcome
from memory.memories.ledger import open_ledger
from memory.memories.models import Memory
from reflection.hearing import signals
from reflection.hearing.judging import Verdicts
from reflection.reader.model import Bearing
from reflection.signals.models import Signal
from reflection.signals.services import list_signals
from tests.fixtures.conversations import say
from tests.fixtures.memories import day
from tests.reflection.hearing.helpers import tell

SPANISH, RENT = "I have Spanish classes every Tuesday.", "I have to pay the rent on the 5th of every month."
LISBON = "I'm going to Lisbon from March 20 to March 27."


@pytest.fixture(autouse=True)
def _wednesday():
    with time_machine.travel(day(4)):
        yield


def live(actor):
    return [" ".join(str(part) for part in (each.due, each.until, each.rule) if part) for each in list_signals(actor)]


@pytest.mark.parametrize(
    ("earlier", "later", "left"),
    [
        (SPANISH, SPANISH, ["2026-03-10 FREQ=WEEKLY;BYDAY=TU"]),
        (SPANISH, "I quit Spanish.", []),
        (SPANISH, "My Spanish class is on Thursdays now.", ["2026-03-05 FREQ=WEEKLY;BYDAY=TH"]),
        (SPANISH, "I went to my Spanish class yesterday.", ["2026-03-10 FREQ=WEEKLY;BYDAY=TU"]),
        (RENT, "I've paid the rent.", ["2026-04-05 FREQ=MONTHLY;BYMONTHDAY=5"]),
        ("我每周二上西班牙语课。", "西班牙语课改到每周四了。", ["2026-03-05 FREQ=WEEKLY;BYDAY=TH"]),
        ("毎週火曜にスペイン語のレッスンがあります。", "スペイン語のレッスンはやめました。", []),
        (LISBON, LISBON, ["2026-03-20 2026-03-27"]),
        (LISBON, "My Lisbon trip got pushed to April 3.", ["2026-04-03 2026-04-10"]),
    ],
)
def test_later_words_bear_on_a_series_or_a_span(owner, earlier, later, left):
    tell(owner, earlier, 2)
    assert live(owner)
    tell(owner, later, 4)
    assert live(owner) == left


def test_a_finished_occurrence_returns_with_a_failed_round(owner):
    tell(owner, RENT, 2)
    set_outcome(owner, round_id=tell(owner, "I've paid the rent.", 4).id, outcome="error")
    assert live(owner) == ["2026-03-05 FREQ=MONTHLY;BYMONTHDAY=5"]


@pytest.mark.parametrize(
    ("words", "verdict", "left"),
    [
        ("Next week's class is cancelled.", "ends", ["2026-03-17 FREQ=WEEKLY;BYDAY=TU"]),
        ("Class has moved to Thursday.", "ends", ["2026-03-05 FREQ=WEEKLY;BYDAY=TH"]),
        ("Class has moved to March 12.", "moved", ["2026-03-12", "2026-03-17 FREQ=WEEKLY;BYDAY=TU"]),
        ("I'm done with Spanish for good.", "done", []),
    ],
)
def test_the_words_decide_between_one_occurrence_and_the_series(owner, words, verdict, left):
    tell(owner, SPANISH, 2)
    message = Message.objects.get(round=say(owner, words, "Noted.", at=day(4)).id, role="user")
    bearing = Bearing(**dict.fromkeys(["same", "apart", "ends", "done", "moved", "forget"], 0.0) | {verdict: 1.0})
    verdicts = Verdicts(signals=((Signal.objects.get(), bearing),), is_judged=True)
    with open_ledger(message.thread.space) as ledger:
        list(signals.apply(ledger, Memory(space=ledger.space, text=words, at=day(4)), words, verdicts, (), message))
    assert live(owner) == left
