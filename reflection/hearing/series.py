"""Carries out a verdict on a repeating signal. Words about one occurrence leave the others as they are."""

from datetime import date, datetime

from django.utils import timezone

from memory.language.dates import find_periods
from memory.language.dates.repeats import gives_up, is_about_one_time
from reflection.reader.model import Bearing
from reflection.signals import raising, repeating, sameness, schedules
from reflection.signals.models import Signal, SignalSource


def close(source: SignalSource, bearing: Bearing, said_at: datetime) -> None:
    """Takes the unsaved source of words that say that it was done or is off."""
    signal, quote = source.signal, source.quote
    is_done = bearing.done > bearing.ends
    named = repeating.named_occurrences(signal, quote, said_at)
    if gives_up(quote) or not (is_done or is_about_one_time(quote) or _names_one_day(quote, said_at, named)):
        raising.close(source, Signal.Status.CANCELLED)
    elif is_done:
        _finish(source, named[:1] or [repeating.nearest_occurrence(signal, said_at.date())])
    else:
        is_dated = find_periods(quote, said_at)
        _finish(source, [*named] if is_dated else [next(signal.occurrences(said_at.date()), None)])


def gives_new_days(signal: Signal, quote: str, said_at: datetime) -> bool:
    """Words such as "it's on Thursdays now" end the Tuesdays, and not the class."""
    if not signal.rule or gives_up(quote):
        return False
    new = schedules.read(quote, said_at, kind=signal.kind, due=None)
    if not new.rule and sameness.read(quote, due=None, said_at=said_at).says_moved and not is_about_one_time(quote):
        new = schedules.moved(signal, quote, said_at, to=None)
    return new.rule not in ("", signal.rule)


def move_once(source: SignalSource, said_at: datetime) -> date | None:
    """Takes an occurrence off, if the words move only that one, and returns the day that it goes to."""
    signal, quote = source.signal, source.quote
    day = sameness.new_date(quote, said_at=said_at, old=None)
    if not (day and is_about_one_time(quote)) or schedules.read(quote, said_at, kind=signal.kind, due=None).rule:
        return None
    if day == next(signal.occurrences(day), None):
        return None  # Only its hour has changed.
    named = repeating.named_occurrences(signal, quote, said_at)
    _finish(source, named[:1] or [repeating.nearest_occurrence(signal, day)])
    return day


def _names_one_day(quote: str, said_at: datetime, named: list[date]) -> bool:
    """Words such as "the Tuesday class is cancelled" may mean one day, and in doubt the series stays."""
    return len(named) == 1 and any(each.start == each.end for each in find_periods(quote, said_at))


def _finish(source: SignalSource, days: list[date | None] | list[date]) -> None:
    signal, zone = source.signal, source.signal.space.owner.zone
    found = [day for day in days if day]
    source.closes, source.due, source.until = True, min(found, default=None), max(found, default=None)
    source.save()
    repeating.finish(signal, found, timezone.localdate(timezone=zone))
    signal.version += 1
    raising.save(signal, zone)
