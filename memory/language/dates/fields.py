"""Reads what a phrase says about a date, before it is placed on the calendar."""

import re
from dataclasses import dataclass
from typing import Any

from memory.language.dates.days import MONTHS
from memory.language.dates.rules import Language, Rule
from memory.language.numerals import read_number

NAMED_FIELDS = {"holiday", "part", "which"}


@dataclass(frozen=True)
class Fields:
    year: int | None = None
    era: int | None = None  # the year before the era's first
    month: int | None = None
    day: int | None = None  # -1 is the month's last
    weekday: int | None = None  # Monday is 0
    nth: int | None = None  # of that weekday in the month, or of the month's weeks
    holiday: str | None = None
    season: int | None = None  # its first month
    quarter: int | None = None
    half: int | None = None
    weekend: bool = False
    part: str | None = None  # early, middle, late, end or within
    # Counted from the day, week, month, quarter or year of speaking.
    day_shift: int | None = None
    week_shift: int | None = None
    month_shift: int | None = None
    quarter_shift: int | None = None
    year_shift: int | None = None
    which: str | None = None  # this, next, last, coming, following or latest
    # A distance such as "2 years 1 month", and its way: 1 or -1.
    amounts: tuple[tuple[float, str], ...] = ()
    sign: int = 1
    exact: bool = False  # "a year ago today" means the day, not the year
    stretch: bool = False  # all the days up to that distance, as in "the last 3 weeks"
    needs_anchor: bool = False  # counted from the date that follows, as in "3 days before"
    follows_anchor: bool = False  # counted from the date before it, as in 的前一天
    not_in_past: bool = False  # "did it in 5 minutes" is a duration
    passing: bool = False  # "now"
    vague: bool = False
    skip: bool = False  # looks like a date and isn't

    @property
    def year_stated(self) -> bool:
        """Tells whether the words fix the year, outright or by counting from the time of speaking."""
        recurring = (self.month, self.holiday, self.season, self.quarter, self.half)
        fixed = (self.year, self.year_shift, self.which)
        return all(value is None for value in recurring) or any(value is not None for value in fixed)

    @property
    def counts_weeks(self) -> bool:
        """Tells whether a distance is in weeks or longer units, which leaves the day of the week open."""
        return bool(self.amounts) and self.amounts[-1][1] in ("week", "fortnight", *MONTHS) and not self.exact


def read_fields(found: re.Match[str], rule: Rule, language: Language) -> Fields:
    values: dict[str, Any] = dict(rule.constants)
    if "amounts" in values:
        values["amounts"] = tuple(map(tuple, values["amounts"]))
    for group, text in found.groupdict().items():
        if text is None or group == "span":
            continue
        field, table, _ = group.split("__")
        meaning = language.meaning(table, found.string, found.span(group))
        if field == "amounts":
            values[field] = tuple(read_amount(part, language) for part in language.cues["amount"].finditer(text))
        elif field in NAMED_FIELDS:
            values[field] = meaning
        else:
            values[field] = int(meaning or read_number(text, language.numerals))
    return Fields(**values)


def read_amount(found: re.Match[str], language: Language) -> tuple[float, str]:
    spans = {group.split("__")[0]: found.span(group) for group, text in found.groupdict().items() if text}
    count = spans.get("count", (0, 0))
    loose = language.meaning("loose_count", found.string, count)
    number = float(loose or read_number(found.string[slice(*count)], language.numerals))
    return number + 0.5 * ("half" in spans), language.meaning("unit", found.string, spans.get("unit", count)) or ""
