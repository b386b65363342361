"""Reads the first and last day of something that lasts, such as a trip."""

from datetime import date, datetime

from memory.language.dates.bounds import Bounds, end_after, find_bounds, prepare
from memory.language.dates.days import DAY, Days
from memory.language.dates.rules import Language

LONGEST_SPAN = 366 * DAY


def find_span(text: str, said_at: datetime) -> Days | None:
    """Returns two or more definite days in a row that aren't over. "Moved from Monday to Friday" has none."""
    text, (language, *_others) = prepare(text)
    bounds = find_bounds(text, language, said_at)
    first = _first_day(text, bounds, language, said_at.date())
    if first is None:
        return None
    if bounds.end:
        last = end_after(bounds.end, first, said_at) if bounds.end.due else None
    else:
        last = bounds.length.last_day(first) if bounds.length else None
    if last is None or last < said_at.date() or not DAY <= last - first <= LONGEST_SPAN:
        return None
    return Days(first, last)


def moves_the_end(text: str) -> bool:
    """Tells whether the words make something longer or shorter, as "extended to Friday" does."""
    text, (language, *_others) = prepare(text)
    return bool(language.cues["moves_end"].search(text))


def _first_day(text: str, bounds: Bounds, language: Language, today: date) -> date | None:
    cues = language.cues
    if bounds.start:
        if bounds.end and not bounds.end.ends_range and cues["moved"].search(text):
            return None
        return None if bounds.start.reading.vague else bounds.start.reading.day
    # With no word for a start, only being somewhere lasts. "I have until Friday" is a deadline.
    if not cues["stay"].search(text) or cues["deadline"].search(text):
        return None
    if bounds.others:
        first = bounds.others[0]
        if bounds.end and first.span > bounds.end.span:
            return today
        if bounds.length and not bounds.end:
            gap = sorted([*first.span, *bounds.length.span])[1:3]
            if cues["new_clause"].search(text, *gap):
                return None
        return None if first.reading.vague else first.reading.day
    return today if bounds.end or (bounds.length and bounds.length.from_now) else None
