from datetime import UTC, date, datetime, timedelta

import icalendar
import pytest
import time_machine

from memory.core.errors import Invalid
from memory.erasure.services import erase_memory
from memory.identity.spaces.services import update_space
from memory.memories.categories.services import mute_category
from memory.memories.models import Memory
from memory.memories.verdicts import accept_memory
from reflection.signals import raising, sameness
from reflection.signals.models import Signal, SignalSource
from reflection.signals.services import create_signal, due_signals, today, update_signal
from tests.fixtures.memories import learn, remember
from tests.fixtures.people import agent, api, pages, person

MONDAY = datetime(2026, 3, 2, 20, tzinfo=UTC)
LEASE = "The lease runs out on 15 March."


@pytest.fixture
def monday():
    with time_machine.travel(MONDAY) as clock:
        yield clock


def listed(actor, query=""):
    return [(signal["due"], signal["status"]) for signal in api(actor).get(f"/signals{query}").json()["results"]]


@pytest.mark.parametrize(
    "text", ["The tax return is due tomorrow.", "报销单明天之前必须交。", "見積書の締め切りは明日です。"]
)
def test_a_date_resolves_against_when_it_was_said_in_the_users_zone(db, text):
    tokyo = person("kai", timezone="Asia/Tokyo")
    learn(tokyo, text, at=MONDAY)
    assert listed(tokyo) == [("2026-03-04", "open")]


def test_a_vague_signal_has_no_date(owner):
    learn(owner, "The supplier may ship late.")
    assert listed(owner) == [(None, "open")]


def test_a_moved_date_updates_the_signal_and_an_older_mention_does_not(owner, monday):
    learn(owner, "The tax report is due on 10 March.", "The tax report deadline has moved from 10 March to 20 March.")
    learn(owner, "The tax report is due on 10 March.", at=MONDAY - timedelta(days=1))
    assert listed(owner) == [("2026-03-20", "open")]


def test_dismissed_is_for_good(owner, monday):
    learn(owner, LEASE)
    signal = Signal.objects.get()
    assert agent(owner).post(f"/signals/{signal.id}/dismiss").json()["status"] == "dismissed"
    learn(owner, "Our lease expires on March 15.", "The lease runs out on 20 March.")
    assert listed(owner) == []
    assert agent(owner).post(f"/signals/{signal.id}/reopen").status_code == 403
    assert agent(owner).post(f"/signals/{signal.id}/snooze").status_code == 409
    assert listed(owner, "?status=dismissed") == [("2026-03-15", "dismissed")]


@pytest.mark.parametrize("erased", [False, True])
def test_dismissed_outlasts_a_change_of_the_language_rules(owner, monday, monkeypatch, erased):
    learn(owner, LEASE)
    agent(owner).post(f"/signals/{Signal.objects.get().id}/dismiss")
    if erased:
        assert raising.erase_sources(SignalSource.objects.all()) == 1
    monkeypatch.setattr(sameness, "keywords", lambda text: text.upper().split())
    monkeypatch.setattr(raising, "TOPIC_VERSION", 1)
    learn(owner, LEASE, "The supplier may ship late.")
    assert listed(owner) == [(None, "open")]


def test_a_signal_surfaces_as_its_date_nears_and_stops_once_stale(owner, monday):
    create_signal(owner, kind="deadline", text="Renew the licence.", due=date(2026, 4, 1))
    create_signal(owner, kind="risk", text="Stock is low.")
    seen = []
    for day in (date(2026, 3, 3), date(2026, 3, 19), date(2026, 4, 4), date(2026, 4, 5)):
        monday.move_to(day)
        seen.append([signal.kind for signal in due_signals(owner)])
    assert seen == [["risk"], ["deadline"], ["deadline"], []]


def test_a_snooze_ends_by_itself(owner, monday):
    signal = create_signal(owner, text="Call the bank.", due=date(2026, 3, 3))
    assert agent(owner).post(f"/signals/{signal.id}/snooze", {"days": 7}).json()["status"] == "snoozed"
    assert due_signals(owner) == []
    monday.shift(timedelta(days=7))
    assert due_signals(owner) == [signal]


def test_a_signal_goes_with_a_failed_round_and_returns_with_it(owner, monday):
    recorded = learn(owner, LEASE)
    api(owner).patch(f"/rounds/{recorded.id}", {"outcome": "error"})
    assert listed(owner) == []
    api(owner).patch(f"/rounds/{recorded.id}", {"outcome": "success"})
    learn(owner, "Hello")
    assert listed(owner) == [("2026-03-15", "open")]


def test_muting_the_memory_of_the_same_words_quiets_the_signal(owner, monday):
    learn(owner, "I'll have the draft with you before Friday.")
    assert len(due_signals(owner)) == 1
    mute_category(owner, category_id=Memory.objects.get().category_id)
    assert due_signals(owner) == []


def test_a_signal_waits_with_its_words_where_all_is_held_for_review(owner, monday):
    update_space(owner, space="personal", hold_for_review=True)
    learn(owner, "I'll have the draft with you before Friday.")
    assert due_signals(owner) == []
    accept_memory(owner, memory_id=Memory.objects.get().id)
    assert len(due_signals(owner)) == 1


def test_the_calendar_keeps_text_as_text(owner):
    create_signal(owner, text="Audit, 監査;\r\nEND:VEVENT", due=date(2026, 3, 15))
    create_signal(owner, text="Undated")
    (event,) = icalendar.Calendar.from_ical(api(owner).get("/signals.ics").content).walk("VEVENT")
    assert (event["summary"], event["dtstart"].dt) == ("Audit, 監査; END:VEVENT", date(2026, 3, 15))


def test_a_deadline_is_in_the_session_until_dismissed_in_the_browser(browser_page, live_server, owner):
    due = today(owner) + timedelta(days=5)
    learn(owner, f"The insurance renewal is due on {due.isoformat()}.")
    assert f'due="{due}"' in api(owner).post("/sessions/start").json()["text"]
    session = pages(owner).cookies["sessionid"].value
    browser_page.context.add_cookies([{"name": "sessionid", "value": session, "url": live_server.url}])
    browser_page.goto("/admin/")
    browser_page.get_by_role("link", name="Open the agenda").click()
    browser_page.get_by_role("button", name="Dismiss").click()
    browser_page.get_by_text("Nothing is coming").wait_for()
    assert api(owner).post("/sessions/start").json()["signals"] == []


def test_erasing_a_memory_takes_a_signal_that_was_edited_to_hold_its_words(owner):
    memory = remember(owner, "Dr Okafor is my cardiologist.")
    other, edited = create_signal(owner, text="Pay the rent."), create_signal(owner, text="Book a visit.")
    update_signal(owner, signal_id=edited.id, text=f"Book a visit. {memory.text}")
    assert erase_memory(owner, memory_id=memory.id)["signals"] == 1
    assert Signal.objects.get() == other


def test_an_unknown_kind_is_refused_by_the_service(owner):
    with pytest.raises(Invalid):
        create_signal(owner, text="Call the bank.", kind="wish")
    with pytest.raises(Invalid):
        update_signal(owner, signal_id=create_signal(owner, text="Call the bank.").id, kind="wish")
