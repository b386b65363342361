"""Finds the days that a query asks about, and the days that a passage speaks of."""

from dataclasses import dataclass
from datetime import datetime

from memory.language.dates import Period as NamedPeriod
from memory.language.dates import find_periods

DAY = 86_400
EPOCH_ORDINAL = 719_163
# A longer query is a task with its material, whose dates don't say when the answer was given.
_LONGEST_QUERY = 500


@dataclass(frozen=True)
class Period:
    first: int  # Ordinals, both included.
    last: int
    text: str
    yearly: bool = False  # "In June" may mean the June of any year.


def asked_period(query: str, *, now: datetime) -> Period | None:
    found = find_periods(query, now, prefer="past") if len(query) <= _LONGEST_QUERY else []
    if not found:
        return None
    # In "last week, as of 3 May 2023" the stated date is the one that holds.
    stated = [period for period in found if any(character.isdigit() for character in period.text)] or found
    return _spanning(stated, " ".join(period.text for period in found))


def spoken_period(content: str, *, said: datetime) -> Period | None:
    found = find_periods(content, said, prefer="past")
    return _spanning(found[:1], "") if found else None


def _spanning(periods: list[NamedPeriod], text: str) -> Period:
    first, last = min(period.start for period in periods), max(period.end for period in periods)
    return Period(first.toordinal(), last.toordinal(), text, not any(period.year_stated for period in periods))
