"""Reads a weekday and the date expression beside it as one day. Where the two disagree, the date holds."""

from dataclasses import dataclass, replace
from datetime import date, datetime
from enum import IntEnum

from memory.language.dates.days import DAY, WEEK, Days, nth_weekday, week_of
from memory.language.dates.fields import Fields
from memory.language.dates.readings import BARELY_GONE, Reading, Tense, read, read_near


class Tie(IntEnum):
    """A tie says how firmly the words between two expressions make them one."""

    LOOSE = 1  # They are one only if the calendar agrees: "Friday - June 20".
    ASIDE = 2  # A comma sets one off, and no list or clause goes on from it: "tomorrow, Friday."
    TIGHT = 3  # "tomorrow (Friday)", 明後日の土曜日


@dataclass(frozen=True)
class Dated:
    fields: Fields
    reading: Reading
    ends_range: bool


def is_weekday(fields: Fields) -> bool:
    """Tells whether the fields name a weekday, of a stated week or not, and no more than that."""
    plain = Fields(weekday=fields.weekday, which=fields.which, week_shift=fields.week_shift)
    return fields.weekday is not None and fields == plain


def as_one(first: Dated, second: Dated, tie: Tie, said_at: datetime, tense: Tense | None) -> Dated | None:
    """Returns what the two name together, or None if each stands for itself."""
    for whole, extra in ((second, first), (first, second)):
        if _adds_nothing(extra, whole, tie):
            return Dated(whole.fields, whole.reading, first.ends_range)
    named, other = (first, second) if is_weekday(first.fields) else (second, first)
    if not is_weekday(named.fields) or other.fields.weekday is not None or other.fields.passing:
        return None
    if other.fields.day is not None and not other.fields.exact:
        reading = _with_date(named, other, tie, said_at, tense)
    elif other.reading.day and not other.reading.vague and not other.fields.counts_weeks:
        reading = _with_day(named, other, other.reading.day, tie)
    else:
        reading = _within(named, other) if tie > Tie.LOOSE and not _has_its_week(named) else None
    return Dated(replace(other.fields, weekday=named.fields.weekday), reading, first.ends_range) if reading else None


def _with_date(named: Dated, other: Dated, tie: Tie, said_at: datetime, tense: Tense | None) -> Reading | None:
    """The weekday may settle the month or the year that a date leaves out."""
    weekday, day = named.fields.weekday, named.reading.days.start
    is_placed = other.fields.month_shift is not None or (other.fields.month is not None and other.fields.year_stated)
    if is_placed or other.ends_range:
        reading: Reading | None = other.reading
    elif named.ends_range:
        reading = read(other.fields, datetime.combine(day, said_at.timetz()), "future")
    elif _has_its_week(named):
        reading = read_near(other.fields, day)
    else:
        reading = read(replace(other.fields, weekday=weekday), said_at, tense)
    if reading is None or tie > Tie.LOOSE:
        return reading
    # Some month or other fits most weekdays, so that alone doesn't make two expressions one.
    is_likely = reading == other.reading or abs(reading.days.start - said_at.date()) <= BARELY_GONE
    return reading if is_likely and reading.days.start.weekday() == weekday else None


def _with_day(named: Dated, other: Dated, day: date, tie: Tie) -> Reading | None:
    if _has_its_week(named):
        # "Tomorrow, next Thursday" names two days, even on a Wednesday.
        is_one = day == named.reading.day or tie == Tie.TIGHT
    else:
        is_one = day.weekday() == named.fields.weekday or tie > Tie.LOOSE
    # In "on Friday, two hours later" the hours count from something else.
    counts_hours = any(unit in ("second", "minute", "hour") for _amount, unit in other.fields.amounts)
    return Reading(Days(day, day), day) if is_one and (day == named.reading.day or not counts_hours) else None


def _within(named: Dated, other: Dated) -> Reading:
    """Picks the weekday out of a week. A longer period has several, so "a Friday in July" names only July."""
    days, weekday = other.reading.days, named.fields.weekday or 0
    if days.start == days.end:
        return named.reading  # "The next day, Saturday" says for sure only that it is a Saturday.
    if other.reading.day and other.fields.counts_weeks:
        days = week_of(other.reading.day)
    elif days.end <= week_of(days.start).end:
        days = week_of(days.start)
    if days.end - days.start == WEEK - DAY:
        day = nth_weekday(days, weekday, 1)
        return Reading(Days(day, day), day)
    return named.reading if _holds(days, named.reading.day) else other.reading


def _adds_nothing(extra: Dated, whole: Dated, tie: Tie) -> bool:
    """A date with its weekday is whole, and takes in a word for its day or week: "tomorrow, Thursday the 12th"."""
    if whole.fields.weekday is None or is_weekday(whole.fields) or extra.fields.passing:
        return False
    if extra.reading.day:
        return extra.reading.day == whole.reading.day
    return tie > Tie.LOOSE and extra.fields.week_shift is not None and _holds(extra.reading.days, whole.reading.day)


def _has_its_week(named: Dated) -> bool:
    return named.fields.which is not None or named.fields.week_shift is not None


def _holds(days: Days, day: date | None) -> bool:
    return day is not None and days.start <= day <= days.end
