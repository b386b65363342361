from datetime import timedelta

import pytest
from django.urls import reverse

from reflection.signals import services
from reflection.signals.models import Signal
from tests.fixtures.people import pages
from tests.support.forms import open_form

WARNING = "bring it up in time"


def in_days(actor, days):
    return services.today(actor) + timedelta(days)


def snoozing(actor, due):
    signal = services.create_signal(
        actor, text="File the return.", kind="deadline", due=None if due is None else in_days(actor, due)
    )
    client, address = pages(actor), reverse("admin:signal_snooze", args=[signal.id])
    return client, open_form(client, address)


def wakes_on(actor, **filters):
    until = Signal.objects.get(**filters).snoozed_until
    return until and until.astimezone(actor.zone).date()


@pytest.mark.parametrize(("due", "offered"), [(None, 3), (9, 3), (2, 2), (-1, 3)])
def test_the_day_on_offer_misses_no_deadline_that_is_ahead(owner, due, offered):
    client, form = snoozing(owner, due)
    assert form.page in client.get(reverse("admin:agenda")).text
    assert (form.send(client).status_code, wakes_on(owner)) == (302, in_days(owner, offered))


def test_passing_the_deadline_warns_first_and_shows_in_the_agenda(owner):
    client, form = snoozing(owner, 2)
    late = in_days(owner, 3)
    assert (WARNING in form.send(client, day=late).text, wakes_on(owner)) == (True, None)
    form.send(client, day=late, past_due="on")
    assert (wakes_on(owner), "After it is due" in client.get(reverse("admin:agenda")).text) == (late, True)


@pytest.mark.parametrize(("due", "notice"), [(0, "It is due today"), (-1, "has already passed")])
def test_a_deadline_that_no_snooze_can_meet_is_told_at_once(owner, due, notice):
    client, form = snoozing(owner, due)
    assert notice in client.get(form.page).text


@pytest.mark.parametrize("day", ["", "soon", "2001-01-01", "9999-12-31"])
def test_a_bad_day_stays_in_the_form(owner, day):
    client, form = snoozing(owner, None)
    assert (list(form.send(client, day=day).context["form"].errors), wakes_on(owner)) == (["day"], None)


def test_a_signal_that_was_done_meanwhile_is_not_snoozed(owner):
    client, form = snoozing(owner, None)
    services.complete_signal(owner, signal_id=Signal.objects.get().id)
    assert ("Reopen it first" in form.send(client).text, wakes_on(owner)) == (True, None)


def test_the_lists_action_leaves_awake_what_it_would_carry_past_its_deadline(owner):
    for text, due in (("Soon", 2), ("Later", 9)):
        services.create_signal(owner, text=text, due=in_days(owner, due))
    address = reverse("admin:reflection_signal_bulk", query={"bulk": "snooze", "rows": "all"})
    page = pages(owner).post(address, {"day": in_days(owner, 5)}, follow=True).text
    assert ("“Soon” is due on" in page, WARNING in page) == (True, True)
    assert (wakes_on(owner, text="Soon"), wakes_on(owner, text="Later")) == (None, in_days(owner, 5))
