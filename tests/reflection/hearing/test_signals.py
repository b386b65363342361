import pytest

from memory.conversations.models import Message
from memory.conversations.services import set_outcome
from memory.erasure.services import erase_message
from reflection.signals.models import Signal
from reflection.signals.services import dismiss_signal, reopen_signal
from tests.fixtures.people import agent
from tests.reflection.hearing.helpers import tell

TAX, FILED = "I need to file my tax return by April 15.", "I already filed my tax return."
AUSTIN = "I have a flight to Austin on April 2."


def due_days():
    return [str(due) for due in Signal.objects.filter(closed_as="").order_by("due").values_list("due", flat=True)]


@pytest.mark.parametrize(
    ("earlier", "later", "status"),
    [
        (TAX, FILED, "done"),
        ("I have a trip to Chicago on April 9.", "My trip to Chicago is cancelled.", "cancelled"),
        ("下周五之前要把合同寄给王律师。", "合同今天早上寄出去了。", "done"),
        ("来週の火曜日に歯医者の予約があります。", "歯医者はキャンセルしました。", "cancelled"),
    ],
)
def test_saying_so_closes_a_signal_with_those_words(owner, earlier, later, status):
    tell(owner, earlier, 2)
    tell(owner, later, 4)
    assert agent(owner).get("/signals").json()["results"] == []
    [signal] = agent(owner).get("/signals", {"status": status}).json()["results"]
    assert (signal["closed_by"]["quote"], [each["quote"] for each in signal["sources"]]) == (later, [earlier])


@pytest.mark.parametrize("later", ["I still haven't filed my tax return.", "My brother already filed his tax return."])
def test_a_near_miss_closes_nothing(owner, later):
    tell(owner, TAX, 2)
    tell(owner, later, 4)
    assert "2026-04-15" in due_days()


@pytest.mark.parametrize(
    "second",
    [
        "I have a flight to Austin on June 9.",
        "I also have a flight to Austin on June 9.",
        "I have a flight to Austin again on June 9.",
    ],
)
def test_a_second_flight_is_a_second_entry(owner, second):
    tell(owner, AUSTIN, 2)
    tell(owner, second, 4)
    assert due_days() == ["2026-04-02", "2026-06-09"]


def test_two_tasks_about_one_thing_are_two(owner):
    tell(owner, "下周需要确认技术方案。", 2)
    tell(owner, "下周三之前提交方案。", 3)
    assert due_days() == ["2026-03-11", "None"]


def test_a_moved_date_moves_the_entry(owner):
    tell(owner, AUSTIN, 2)
    tell(owner, "My Austin flight got pushed to April 6.", 4)
    assert (due_days(), Signal.objects.get().sources.count()) == (["2026-04-06"], 2)


def test_a_dismissed_signal_stays_away_in_other_words(owner):
    tell(owner, TAX, 2)
    dismiss_signal(owner, signal_id=Signal.objects.get().id)
    tell(owner, "Taxes have to be submitted before April 15.", 4)
    assert due_days() == []


def test_a_task_that_was_done_can_come_up_again(owner):
    for on, words in enumerate(["I need to water the plants.", "I've watered the plants."] * 2, 1):
        tell(owner, words, on)
    assert list(Signal.objects.values_list("closed_as", flat=True)) == ["done", "done"]


def test_a_closed_signal_opens_again_by_hand_or_with_its_round(owner):
    tell(owner, TAX, 2)
    tell(owner, FILED, 4)
    assert reopen_signal(owner, signal_id=Signal.objects.get().id).closed_by is None
    set_outcome(owner, round_id=tell(owner, FILED, 5).id, outcome="error")
    assert (due_days(), Signal.objects.get().closed_by) == (["2026-04-15"], None)


def test_erasing_the_closing_words_leaves_the_signal_closed_without_them(owner):
    tell(owner, TAX, 2)
    tell(owner, FILED, 4)
    erase_message(owner, message_id=Signal.objects.get().closed_by.message_id)
    signal = Signal.objects.get()
    assert (signal.status, signal.text, signal.closed_by) == ("done", TAX, None)


def test_another_source_closes_nothing(owner):
    tell(owner, TAX, 2, data_source="finance")
    tell(owner, FILED, 4, data_source="chat")
    assert due_days() == ["2026-04-15"]


@pytest.mark.parametrize(
    ("words", "left"),
    [("My flight to Austin is cancelled.", "2026-06-09"), ("My June 9 flight to Austin is cancelled.", "2026-04-02")],
)
def test_of_two_flights_only_one_is_cancelled(owner, words, left):
    tell(owner, AUSTIN, 2)
    tell(owner, "I have a flight to Austin on June 9.", 3)
    tell(owner, words, 4)
    assert due_days() == [left]


def test_erasing_the_question_takes_its_words_out_of_the_signal(owner):
    asked = "When is the Halvorsen audit due?"
    tell(owner, "Friday", 2, asked=asked)
    assert (Signal.objects.get().text, due_days()) == (f"{asked} — Friday", ["2026-03-06"])
    erase_message(owner, message_id=Message.objects.get(content=asked).id)
    assert not Signal.objects.filter(text__contains="Halvorsen").exists()
