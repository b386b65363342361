"""Checks the days that a person or a program gives a signal."""

from dataclasses import replace
from datetime import date
from typing import TypedDict

from django.utils.translation import gettext as _

from memory.core.errors import Invalid
from memory.language.dates.recurrence import Recurrence, parse
from reflection.signals import schedules
from reflection.signals.models import Schedule, Signal


class Days(TypedDict, total=False):
    due: date | None
    until: date | None
    repeats: str | None


def check_schedule(signal: Signal, given: Days, today: date) -> Schedule:
    """Returns the signal's schedule with the given changes. Its `due` must be up to date."""
    due = given.get("due", signal.due)
    if repeats := given.get("repeats", signal.repeats):
        return _check_series(signal, check_rule(repeats), given, today)
    until = given.get("until")
    if "until" not in given and due and signal.due and signal.until and not signal.rule:
        until = due + min(signal.until - signal.due, date.max - due)  # A trip that moves keeps its length.
    if until and not due:
        raise Invalid("until", _("A last day needs a due date."))
    if until and due and until < due:
        raise Invalid("until", _("Must not be before the due date."))
    return Schedule(due, until)


def check_rule(repeats: str) -> Recurrence:
    try:
        return parse(repeats)
    except ValueError:
        message = _("Must be a daily, weekly, monthly or yearly RRULE, such as FREQ=WEEKLY;BYDAY=TU.")
        raise Invalid("repeats", message) from None


def _check_series(signal: Signal, rule: Recurrence, given: Days, today: date) -> Schedule:
    if given.get("until") or ("until" in given and given.get("repeats", signal.repeats) == signal.repeats):
        rule = replace(rule, until=given["until"], count=0)
    start = given.get("due") or (today if signal.rule or "due" in given else signal.due) or today
    # A form sends everything back, which must not start the series again.
    if str(replace(rule, until=None)) == signal.rule and given.get("due", signal.due) == signal.due:
        start = signal.starts or start
    schedule = schedules.series(rule, start)
    if schedule.due is None:
        raise Invalid("until" if given.get("until") else "repeats", _("It would never occur."))
    return schedule
