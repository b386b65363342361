"""Keeps a repeating signal on its next occurrence. The stored `due` may lag, so whatever reads it catches up first."""

from collections.abc import Sequence
from datetime import date, datetime
from itertools import islice, takewhile

from django.db.models import Q, QuerySet

from memory.core import disk
from memory.language.dates import find_periods
from reflection.signals.models import Signal

_MOST_SKIPPED = 62


def advance(signal: Signal, today: date) -> None:
    """Moves the unsaved signal to its next occurrence that isn't finished. A series that is over stays on its last."""
    if not (signal.rule and signal.due) or signal.closed_as:
        return
    coming = next((day for day in signal.occurrences(today) if day not in signal.finished), None)
    signal.due = coming or (signal.until and _last_day(signal, signal.until)) or signal.due
    signal.finished = [day for day in signal.finished if day >= today]


def catch_up(signals: QuerySet[Signal], today: date) -> None:
    """Stores the next occurrences, so that the database can sort and group by them. It is no new version."""
    behind = Q(due__lt=today) | Q(finished__0__lt=today)
    for signal in signals.filter(behind, closed_as="").exclude(rule=""):
        before = (signal.due, signal.finished)
        advance(signal, today)
        if (signal.due, signal.finished) != before:
            with disk.skipped_if_full():
                unchanged = Signal.objects.filter(id=signal.id, version=signal.version)
                unchanged.update(due=signal.due, finished=signal.finished)


def finish(signal: Signal, days: Sequence[date], today: date) -> None:
    """Takes these occurrences off the unsaved signal. With the last of them, it is done."""
    signal.finished = sorted({*signal.finished, *days})
    is_over = all(day in signal.finished for day in signal.occurrences(today))
    advance(signal, today)
    if is_over:
        signal.closed_as = Signal.Status.DONE


def unfinish(signal: Signal, first: date, last: date) -> None:
    signal.finished = [day for day in signal.finished if not first <= day <= last]
    signal.due = min(first, signal.due or first)


def named_occurrences(signal: Signal, text: str, said_at: datetime) -> list[date]:
    """Returns those that fall on the days which the words name, as "no class next week" does."""
    days: set[date] = set()
    for period in find_periods(text, said_at):
        days.update(islice(takewhile(period.end.__ge__, signal.occurrences(period.start)), _MOST_SKIPPED))
    return sorted(days)


def nearest_occurrence(signal: Signal, day: date) -> date | None:
    """Rent that is paid on the 3rd is this month's, and on the 29th next month's."""
    coming = next(signal.occurrences(day), None)
    reach = min(coming - day, day - date.min) if coming else day - (signal.starts or day)
    return max(takewhile(day.__gt__, signal.occurrences(day - reach)), default=coming)


def _last_day(signal: Signal, end: date) -> date | None:
    """Looks back in widening steps, so that a long series isn't walked from its start."""
    for reach in (7, 366, end.toordinal()):
        if last := max(signal.occurrences(date.fromordinal(max(end.toordinal() - reach, 1))), default=None):
            return last
    return None
