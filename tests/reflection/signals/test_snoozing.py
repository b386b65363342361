from datetime import date, datetime, time, timedelta

import pytest

from memory.core.errors import Invalid
from memory.identity.people.services import update_me
from reflection.signals import services


def test_a_snooze_ends_as_its_day_starts_and_knows_whether_that_is_too_late(owner):
    update_me(owner, timezone="Asia/Tokyo")
    due = services.today(owner) + timedelta(2)
    signal = services.create_signal(owner, text="File the return.", due=due)
    assert [signal.snooze_passes_due(day) for day in (due, services.usual_snooze_day(owner))] == [False, True]
    assert not services.create_signal(owner, text="Call Kai.").snooze_passes_due(due)
    snoozed = services.snooze_until_day(owner, signal_id=signal.id, day=due)
    assert (snoozed.status, snoozed.snoozed_until) == ("snoozed", datetime.combine(due, time(), owner.zone))
    for day in (services.today(owner), date.max):
        with pytest.raises(Invalid, match="day"):
            services.snooze_until_day(owner, signal_id=signal.id, day=day)


def test_a_snooze_with_no_length_ends_on_the_day_that_the_page_offers(owner, monkeypatch):
    day = services.today(owner) + timedelta(9)
    monkeypatch.setattr(services, "usual_snooze_day", lambda actor: day)
    snoozed = services.snooze_signal(owner, signal_id=services.create_signal(owner, text="Call Kai.").id)
    assert snoozed.snoozed_until == datetime.combine(day, time(), owner.zone)
