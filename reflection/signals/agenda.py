from dataclasses import dataclass
from datetime import date, timedelta

from django.db.models import Q, QuerySet
from django.http import HttpResponse
from django.utils.translation import gettext_lazy as _
from django_stubs_ext import StrOrPromise

from memory.identity.access import Actor
from reflection.signals import services
from reflection.signals.models import Signal

MOST_IN_A_GROUP = 100


@dataclass(frozen=True)
class Group:
    title: StrOrPromise
    signals: list[Signal]
    more: int  # How many signals are left out.


def get_agenda(actor: Actor) -> list[Group]:
    day = services.today(actor)
    week = day + timedelta(days=7)
    every_open = services.list_signals(actor, status=Signal.Status.OPEN)
    fresh = every_open.filter(services.is_fresh(day))
    under_way = Q(due__lt=day, until__isnull=False, until__gte=day)
    groups = {
        _("Overdue"): fresh.filter(due__lt=day).exclude(under_way),
        _("Today"): fresh.filter(Q(due=day) | under_way),
        _("In the next 7 days"): fresh.filter(due__gt=day, due__lte=week),
        _("Later"): fresh.filter(due__gt=week),
        _("No date"): fresh.filter(due=None),
        _("Snoozed"): services.stored_signals(actor, status=Signal.Status.SNOOZED),
    }
    return [group for title, signals in groups.items() if (group := _group(title, signals)).signals]


def get_history(actor: Actor) -> list[Group]:
    stale = services.list_signals(actor, status=Signal.Status.OPEN).exclude(
        id__in=services.stored_signals(actor).filter(services.is_fresh(services.today(actor)))
    )
    groups = {
        _("Done"): services.stored_signals(actor, status=Signal.Status.DONE),
        _("Cancelled"): services.stored_signals(actor, status=Signal.Status.CANCELLED),
        _("Dismissed"): services.stored_signals(actor, status=Signal.Status.DISMISSED),
        _("In the trash"): services.stored_signals(actor, status=Signal.Status.TRASHED),
        _("Gone by"): stale,
    }
    latest = (_group(title, signals.order_by("-at")) for title, signals in groups.items())
    return [group for group in latest if group.signals]


def _group(title: StrOrPromise, signals: QuerySet[Signal]) -> Group:
    shown = list(signals[:MOST_IN_A_GROUP])
    return Group(title, shown, signals.count() - len(shown) if len(shown) == MOST_IN_A_GROUP else 0)


def export_calendar(actor: Actor) -> HttpResponse:
    """The calendar has an all-day event for each live signal that has a date."""
    import icalendar  # Loaded on use: every process imports this module.

    calendar = icalendar.Calendar(prodid="-//Daybook//Agenda//EN", version="2.0")
    calendar.add("x-wr-calname", "Daybook")
    for signal in services.list_signals(actor).exclude(due=None):
        event = icalendar.Event()
        event.add("uid", f"{signal.id}@daybook")
        event.add("sequence", signal.version)
        event.add("dtstamp", signal.at)
        first = signal.schedule.due
        assert first
        event.add("dtstart", first)
        last = first if signal.rule else signal.until or first
        if last < date.max:
            event.add("dtend", last + timedelta(days=1))  # It is the day after the last.
        if signal.repeats:
            event.add("rrule", icalendar.vRecur.from_ical(signal.repeats))
        for day in signal.finished:
            event.add("exdate", day, parameters={"VALUE": "DATE"})
        event.add("summary", " ".join(signal.text.split()))
        event.add("categories", [signal.kind])
        calendar.add_component(event)
    headers = {"Content-Disposition": 'attachment; filename="daybook.ics"'}
    return HttpResponse(calendar.to_ical(), content_type="text/calendar; charset=utf-8", headers=headers)
