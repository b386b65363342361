from datetime import date, datetime

import icalendar
import pytest
import time_machine

from memory.jobs import runner
from memory.memories import corrections
from memory.memories.ledger import open_ledger
from memory.memories.models import Memory
from memory.memories.services import update_memory
from reflection.entities.models import Entity, Mention
from reflection.signals import upgrading
from reflection.signals.agenda import get_agenda
from reflection.signals.models import Signal, UnscheduledFact
from reflection.signals.services import create_signal, due_signals, signals_between, update_signal
from tests.fixtures.memories import day, remember
from tests.fixtures.people import agent, api, pages
from tests.memory.transfer.exports.helpers import export
from tests.memory.transfer.imports.helpers import imported

TUESDAYS = "FREQ=WEEKLY;BYDAY=TU"
SPANISH = "I have Spanish classes every Tuesday."


@pytest.fixture(autouse=True)
def clock():
    """It is Monday 2 March 2026."""
    with time_machine.travel(day(2)) as clock:
        yield clock


def march(number):
    return date(2026, 3, number)


def listed(actor):
    return [(each["due"], each["until"], each["repeats"]) for each in api(actor).get("/signals").json()["results"]]


def groups(actor):
    return [str(group.title) for group in get_agenda(actor)]


def upgraded_fact(actor, text=SPANISH):
    memory = remember(actor, text, 1, kind="fact")
    UnscheduledFact.objects.create(memory=memory)
    runner.run_to_end(upgrading.JOB)
    return memory


def supersede(actor, memory, text):
    by = remember(actor, text, 2, kind="fact")
    with open_ledger(memory.space) as ledger:
        corrections.supersede(ledger, Memory.objects.get(id=memory.id), by=by)


def test_a_span_is_on_today_through_its_last_day(owner, clock):
    create_signal(owner, text="Lisbon", due=march(3), until=march(12))
    seen = []
    for number in (2, 3, 12, 13):
        clock.move_to(day(number))
        seen.append((groups(owner), len(due_signals(owner))))
    assert seen == [(["In the next 7 days"], 1), (["Today"], 1), (["Today"], 1), ([], 0)]


def test_a_series_is_always_on_its_next_day_with_no_job(owner, clock):
    create_signal(owner, text="Spanish", kind="deadline", repeats="FREQ=WEEKLY;INTERVAL=2;BYDAY=TU")
    clock.move_to(datetime.fromisoformat("2026-09-02T12:00Z"))
    session = api(owner).post("/sessions/start").json()
    assert 'due="2026-09-15" repeats="every 2 weeks on Tuesday" when="in 13 days"' in session["text"]
    assert (session["signals"][0]["due"], listed(owner)[0][0], groups(owner)) == ("2026-09-15", "2026-09-15", ["Later"])


def test_a_series_that_has_run_out_is_not_overdue(owner, clock):
    create_signal(owner, text="Physio", kind="deadline", repeats=f"{TUESDAYS};UNTIL=20260313")
    clock.move_to(day(11))
    assert (due_signals(owner), groups(owner)) == ([], [])


def test_done_finishes_one_occurrence_and_the_last_closes_the_series(owner):
    signal = create_signal(owner, text="Physio", repeats=f"{TUESDAYS};COUNT=2")
    replies = [agent(owner).post(f"/signals/{signal.id}/done").json() for _ in range(2)]
    assert [(each["due"], each["status"]) for each in replies] == [("2026-03-10", "open"), ("2026-03-10", "done")]
    assert api(owner).post(f"/signals/{signal.id}/reopen").json()["due"] == "2026-03-03"


@pytest.mark.parametrize(
    "days",
    [
        {"repeats": "FREQ=SECONDLY"},
        {"repeats": "FREQ=YEARLY;BYMONTH=2;BYMONTHDAY=31"},
        {"repeats": "FREQ=MONTHLY;INTERVAL=12;BYMONTHDAY=31;UNTIL=20200101"},
        {"repeats": TUESDAYS, "until": "2026-03-02"},
        {"until": "2026-03-09"},
        {"due": "2026-03-09", "until": "2026-03-08"},
    ],
)
def test_bad_days_are_refused(owner, days):
    assert api(owner).post("/signals", {"text": "Spanish", **days}).status_code == 400


@pytest.mark.parametrize("day_", ["0001-01-01", "9999-12-31"])
@pytest.mark.parametrize("rule", ["DAILY", "WEEKLY", "MONTHLY;COUNT=1000", "YEARLY;INTERVAL=366"])
def test_the_ends_of_the_calendar_break_nothing(owner, day_, rule):
    assert api(owner).post("/signals", {"text": "Far", "due": day_, "repeats": f"FREQ={rule}"}).status_code < 500
    assert api(owner).get("/signals.ics").status_code == api(owner).post("/sessions/start").status_code == 200


def test_patching_days(owner):
    signal = create_signal(owner, text="Lisbon", due=march(3), until=march(5))
    steps = [
        ({"due": "2026-03-10"}, ("2026-03-10", "2026-03-12", None)),
        ({"repeats": "FREQ=WEEKLY"}, ("2026-03-10", None, TUESDAYS)),
        ({"until": "2026-04-01"}, ("2026-03-10", "2026-04-01", f"{TUESDAYS};UNTIL=20260401")),
        ({"until": None}, ("2026-03-10", None, TUESDAYS)),
        ({"repeats": None}, ("2026-03-10", None, None)),
    ]
    for change, expected in steps:
        api(owner).patch(f"/signals/{signal.id}", change)
        assert listed(owner) == [expected]


def test_the_calendar_has_ends_and_rules(owner):
    series = create_signal(owner, text="Spanish", repeats=TUESDAYS, until=march(31))
    api(owner).post(f"/signals/{series.id}/done")
    create_signal(owner, text="Lisbon", due=march(20), until=march(22))
    spanish, lisbon = icalendar.Calendar.from_ical(api(owner).get("/signals.ics").content).walk("VEVENT")
    assert (lisbon["dtend"].dt, spanish["dtstart"].dt, spanish["dtend"].dt) == (march(23), march(3), march(4))
    for line in (b"RRULE:FREQ=WEEKLY;UNTIL=20260331;BYDAY=TU", b"EXDATE;VALUE=DATE:20260303"):
        assert line in spanish.to_ical()


def test_the_admin_takes_and_shows_a_repeat_in_words(owner):
    form = {"text": "Spanish", "kind": "reminder", "due": "2026-03-03", "until": "2026-03-31"}
    pages(owner).post("/admin/agenda/add/", form | {"repeats": "FREQ=WEEKLY"})
    address = f"/admin/agenda/{Signal.objects.get().id}/"
    for page in ("/admin/agenda/", address):
        assert "Every week on Tuesday" in pages(owner).get(page).content.decode()
    assert pages(owner).post(address, form | {"repeats": TUESDAYS, "until": ""}).status_code == 302
    assert listed(owner) == [("2026-03-03", None, TUESDAYS)]


def test_an_export_brings_them_back_once(owner, outsider, clock):
    create_signal(owner, text="Spanish", repeats=TUESDAYS, until=march(31))
    create_signal(owner, text="Lisbon", due=march(20), until=march(22))
    assert imported(outsider, export(owner)).errors == []
    clock.move_to(day(5))
    expected = listed(owner)
    imported(outsider, export(owner))
    assert listed(outsider) == expected


def test_signals_between(owner):
    create_signal(owner, text="Spanish", repeats=TUESDAYS)
    create_signal(owner, text="Lisbon", due=march(5), until=march(16))
    create_signal(owner, text="Tax", kind="deadline", due=march(1))
    create_signal(owner, text="Wedding", due=date(2027, 1, 9))
    create_signal(owner, text="Stock", kind="risk")
    found = signals_between(owner, first=march(16), last=march(22))
    expected = [("Lisbon", march(5)), ("Spanish", march(17)), ("Tax", march(1)), ("Stock", None)]
    assert [(each.text, each.due) for each in found] == expected
    everything = signals_between(owner, first=None, last=None)
    assert [each.text for each in everything] == ["Spanish", "Lisbon", "Wedding", "Tax", "Stock"]


def test_an_upgrade_reads_stored_signals_and_facts(owner):
    create_signal(owner, text="Lisbon from March 20 to March 22", due=march(20))
    create_signal(owner, text="Porto from March 24 to March 26", due=march(25))
    Signal.objects.update(unscheduled=True)
    UnscheduledFact.objects.create(memory=remember(owner, "I used to row on Fridays.", 1))
    assert upgrading.count_owed(owner) == 3
    upgraded_fact(owner)
    assert listed(owner) == [
        ("2026-03-03", None, TUESDAYS),
        ("2026-03-20", "2026-03-22", None),
        ("2026-03-25", None, None),
    ]
    assert upgrading.count_owed(owner) == 0


@pytest.mark.parametrize(
    ("words", "left"),
    [
        ("I quit Spanish.", []),
        ("Class is on Thursdays now.", [("2026-03-05", None, "FREQ=WEEKLY;BYDAY=TH")]),
        ("西班牙语课改到周四了。", [("2026-03-05", None, "FREQ=WEEKLY;BYDAY=TH")]),
        ("There is no class this week.", [("2026-03-03", None, TUESDAYS)]),
    ],
)
def test_a_series_follows_the_end_of_its_memory_and_its_return(owner, words, left):
    memory = upgraded_fact(owner)
    supersede(owner, memory, words)
    assert listed(owner) == left
    with open_ledger(memory.space) as ledger:
        corrections.overrule(ledger, Memory.objects.get(id=memory.id))
    assert (listed(owner), Signal.objects.get().text) == ([("2026-03-03", None, TUESDAYS)], SPANISH)


def test_editing_the_memory_changes_the_repeat(owner):
    update_memory(owner, memory_id=upgraded_fact(owner).id, text="I have Spanish classes every Friday.")
    assert listed(owner) == [("2026-03-06", None, "FREQ=WEEKLY;BYDAY=FR")]


def test_new_words_drop_the_names_that_they_lack(owner):
    signal = create_signal(owner, text="Call Ana and Priya.")
    Signal.objects.update(unread=False)
    for name in ("Ana", "Priya"):
        entity = Entity.objects.create(space=signal.space, kind="person")
        Mention.objects.create(entity=entity, signal=signal, name=name, at=signal.at)
    signal = update_signal(owner, signal_id=signal.id, text="Call Ana.")
    assert (signal.unread, [each.name for each in signal.about.all()]) == (True, ["Ana"])
