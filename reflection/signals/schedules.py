"""Reads from a signal's words when it falls: on one day, over several, or again and again."""

from dataclasses import replace
from datetime import date, datetime

from memory.language.dates import Repeat, find_deadline, find_repeat, find_span
from memory.language.dates.recurrence import Recurrence, parse
from memory.language.dates.repeats import move_repeat
from memory.language.dates.spans import moves_the_end
from reflection.signals.models import Schedule, Signal

Kind = Signal.Kind


def read(text: str, said_at: datetime, *, kind: str, due: date | None) -> Schedule:
    """`said_at` is local time, and `due` the day that the extractor found."""
    repeat = find_repeat(text, said_at)
    if repeat and repeat.holds and _suits(repeat, kind):
        return series(repeat.recurrence, repeat.first)
    if not repeat and (span := find_span(text, said_at)):
        return Schedule(span.start, span.end)
    return Schedule(due)


def read_anew(text: str, said_at: datetime, *, kind: str) -> Schedule:
    found = find_deadline(text, said_at)
    return read(text, said_at, kind=kind, due=found.date if found else None)


def series(rule: Recurrence, start: date) -> Schedule:
    """Starts on the first day from `start` on that fits. `due` is None if there is none."""
    first = next(replace(rule, interval=1, count=0).starting(start).occurrences(start, start), None)
    rule = rule.starting(first or start)
    return Schedule(first, rule.until, str(replace(rule, until=None)))


def moved(signal: Signal, text: str, said_at: datetime, *, to: date | None) -> Schedule:
    """Returns the signal's schedule after words that move it, of which `to` is the new day."""
    old, new = signal.schedule, read(text, said_at, kind=signal.kind, due=to)
    if new.rule:
        # A new day doesn't make a course longer.
        keeps_end = old.rule and old.until and new.due and not new.until and new.due <= old.until
        return replace(new, until=old.until) if keeps_end else new
    if old.rule:
        rule = move_repeat(replace(parse(old.rule), until=old.until), text, said_at)
        return found if rule and (found := series(rule, said_at.date())).due else old
    if not (old.due and old.until):
        return new
    # "I'm staying until Sunday" and "extended to the 12th" leave the first day as it is.
    end = new.until if new.due == said_at.date() else None
    if end := end or (to if moves_the_end(text) and not new.until else None):
        return replace(old, until=end) if end >= old.due else new
    if new.until or not to or date.max - to < old.until - old.due:
        return new
    return Schedule(to, to + (old.until - old.due))


def agrees(signal: Signal, said: Schedule) -> bool:
    """Tells whether new words leave the signal on its days."""
    if not (said.due and signal.due):
        return True
    if said.rule:
        return said.rule == signal.rule or (not signal.rule and said.due == signal.due)
    if signal.rule:
        return not said.until and next(signal.occurrences(said.due), None) == said.due
    return said.due == signal.due or (said.until is not None and said.until == signal.until)


def restated(signal: Signal, said: Schedule) -> Schedule:
    """Words that agree with a signal may add to its schedule, and take nothing from it."""
    old = signal.schedule
    if not old.due or (said.rule and not old.rule):
        return said
    return replace(old, until=said.until or old.until) if said.rule == old.rule else old


def _suits(repeat: Repeat, kind: str) -> bool:
    """A series never goes stale, so "it crashes every day" and "cancel the monthly plan by Friday" make none."""
    if repeat.names_other_day:
        return kind == Kind.REMINDER and repeat.is_appointment
    if kind in (Kind.RISK, Kind.OPPORTUNITY):
        return kind == Kind.OPPORTUNITY and repeat.is_appointment
    return repeat.is_placed or kind == Kind.REMINDER
