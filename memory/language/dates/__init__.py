"""Reads the days and periods that English, Chinese and Japanese text names. It uses no database and no clock."""

from dataclasses import dataclass
from datetime import date, datetime

from memory.language.dates.mentions import find_mentions
from memory.language.dates.readings import Tense
from memory.language.dates.repeats import Repeat as Repeat
from memory.language.dates.repeats import find_repeat as find_repeat
from memory.language.dates.spans import find_span as find_span


@dataclass(frozen=True)
class DateMention:
    text: str
    span: tuple[int, int]
    date: date
    # "Now" and "two years ago" land on a day without meaning that very day.
    vague: bool = False


@dataclass(frozen=True)
class Period:
    """A period runs from `start` to `end`, both included."""

    text: str
    span: tuple[int, int]
    start: date
    end: date
    # False when the year is a guess, as for "in June": the June of another year may be meant.
    year_stated: bool
    # The day that the period sets as a limit: only a single day or a definite end ("end of the month") has one.
    due: date | None


def find_dates(text: str, said_at: datetime, *, prefer: Tense | None = None) -> list[DateMention]:
    """Returns every day named, in the text's order. `said_at` is the speaker's local time.

    Where the words allow a past and a future day, the sentence's tense decides, and failing that `prefer`.
    """
    return [
        DateMention(text[slice(*mention.span)], mention.span, mention.reading.day, mention.reading.vague)
        for mention in find_mentions(text, said_at, prefer)
        if mention.reading.day
    ]


def find_periods(text: str, said_at: datetime, *, prefer: Tense | None = None) -> list[Period]:
    """Returns every stretch of days named, single days included. "From Monday to Friday" is one period."""
    periods: list[Period] = []
    for mention in find_mentions(text, said_at, prefer):
        if mention.fields.passing:
            continue
        span, days = mention.span, mention.reading.days
        period = Period(text[slice(*span)], span, days.start, days.end, mention.fields.year_stated, mention.due)
        if mention.ends_range and periods and periods[-1].start <= period.end:
            first = periods.pop()
            span = (first.span[0], period.span[1])
            year_stated = first.year_stated or period.year_stated
            period = Period(text[slice(*span)], span, first.start, period.end, year_stated, period.due)
        periods.append(period)
    return periods


def find_deadline(text: str, said_at: datetime) -> DateMention | None:
    """Returns the first definite day that isn't past: a named day, or the last day of "by the end of the month"."""
    for mention in find_mentions(text, said_at, "future"):
        if mention.due and mention.due >= said_at.date():
            return DateMention(text[slice(*mention.span)], mention.span, mention.due)
    return None
