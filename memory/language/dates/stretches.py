"""Reads the stretch of days that a question is about. "Since June" runs on to today."""

import re
from dataclasses import dataclass
from datetime import date, datetime

from memory.language.dates import find_periods
from memory.language.dates.readings import Tense

_SINCE_BEFORE = re.compile(r"(?i)\b(?:since|after|from|than|compared (?:to|with))(?: the| last)? $|[自从從跟和比]$")
_SINCE_AFTER = re.compile(r"份?(?:以来|以來|以后|之后|以降|から|到现在|至今|起|开始|と比べ|より)")
_UNTIL_BEFORE = re.compile(r"(?i)\b(?:before|until|by|up to)(?: the| last)? $")
_UNTIL_AFTER = re.compile(r"份?(?:以前|之前|まで|より前)")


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
    start, end = periods[0].span
    if len(periods) == 1 and (first == last or not re.search(r"から|[到至]|(?i:\bto\b)", periods[0].text)):
        if _UNTIL_BEFORE.search(question[:start]) or _UNTIL_AFTER.match(question, end):
            first = min(first, asked_at.date()) if prefer == "future" else date.min
        elif _SINCE_BEFORE.search(question[:start]) or _SINCE_AFTER.match(question, end):
            last = date.max if prefer == "future" else max(last, asked_at.date())
    return Stretch(first, last)
