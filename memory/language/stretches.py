"""Reads the stretch of days that a question is about. "Since June" runs on to today."""

import re
from dataclasses import dataclass
from datetime import date, datetime

from memory.language.dates import find_periods
from memory.language.dates.readings import Tense

# Each is the words before a period, the words after it, and whether the period itself is included.
_UNTIL = (
    (re.compile(r"(?i)\bbefore(?: the)? $"), re.compile(r"份?(?:以前|之前|より前)"), False),
    (re.compile(r"(?i)\b(?:until|by|up to)(?: the)? $|截[至止]到?$"), re.compile(r"份?(?:まで|为止)"), True),
)
_SINCE = (
    (re.compile(r"(?i)\bafter(?: the)? $"), re.compile(r"份?(?:之后|より後)"), False),
    (
        re.compile(r"(?i)\b(?:since|than|compared (?:to|with))(?: the| last)? $|[自从從跟和比]$"),
        re.compile(r"份?(?:以来|以來|以后|以降|から|到现在|至今|起|开始|と比べ|より)"),
        True,
    ),
)
_RANGE = re.compile("[到至]")


@dataclass(frozen=True)
class Stretch:
    first: date
    last: date

    def holds(self, day: date) -> bool:
        return self.first <= day <= self.last


def asked_stretch(question: str, asked_at: datetime, *, prefer: Tense) -> Stretch | None:
    if not (periods := find_periods(question, asked_at, prefer=prefer)):
        return None
    first, last = min(each.start for each in periods), max(each.end for each in periods)
    if len(periods) > 1:
        return Stretch(first, last)
    (start, end), today = periods[0].span, asked_at.date()
    for before, after, is_included in _UNTIL:
        if (before.search(question[:start]) or after.match(question, end)) and "から" not in periods[0].text:
            return Stretch(today if prefer == "future" else date.min, last if is_included else _moved(first, -1))
    for before, after, is_included in _SINCE:
        if (before.search(question[:start]) or after.match(question, end)) and not _RANGE.search(periods[0].text):
            return Stretch(first if is_included else _moved(last, 1), date.max if prefer == "future" else today)
    return Stretch(first, last)


def _moved(day: date, days: int) -> date:
    return date.fromordinal(min(max(day.toordinal() + days, 1), date.max.toordinal()))
