"""Reads, writes and expands the part of iCalendar's RRULE that whole days need."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from datetime import date, datetime, time
from itertools import islice, takewhile

from dateutil.relativedelta import relativedelta
from dateutil.rrule import rrulestr

from memory.language.dates.days import DAY, months_from, week_of

WEEKDAYS = ("MO", "TU", "WE", "TH", "FR", "SA", "SU")
LONGEST_RULE, LONGEST_INTERVAL, MOST_TIMES = 200, 366, 1000
# Any part beyond these could make a rule that never occurs, which dateutil follows day by day to the year 9999.
_PARTS = {
    "DAILY": {"BYDAY"},
    "WEEKLY": {"BYDAY"},
    "MONTHLY": {"BYDAY", "BYMONTHDAY", "BYSETPOS"},
    "YEARLY": {"BYDAY", "BYMONTHDAY", "BYMONTH"},
}
_WEEKDAY = re.compile(rf"(?:\+?([1-5]|-[1-5]))?({'|'.join(WEEKDAYS)})")
_LEAP_YEAR = 2000


@dataclass(frozen=True)
class Recurrence:
    frequency: str
    interval: int = 1
    weekdays: tuple[tuple[int, int], ...] = ()  # Pairs of which one in the month (0 for each) and the weekday.
    days: tuple[int, ...] = ()  # Of the month. -1 is its last.
    months: tuple[int, ...] = ()
    position: int = 0  # Picks one of a month's days, as for "the last working day".
    until: date | None = None
    count: int = 0

    def __str__(self) -> str:
        parts = {
            "FREQ": self.frequency,
            "INTERVAL": self.interval > 1 and self.interval,
            "BYMONTH": ",".join(map(str, self.months)),
            "BYMONTHDAY": ",".join(map(str, self.days)),
            "BYDAY": ",".join(f"{nth or ''}{WEEKDAYS[weekday]}" for nth, weekday in self.weekdays),
            "BYSETPOS": self.position,
            "UNTIL": self.until and self.until.isoformat().replace("-", ""),
            "COUNT": self.count,
        }
        return ";".join(f"{name}={value}" for name, value in parts.items() if value)

    def starting(self, start: date) -> "Recurrence":
        """Spells out what the rule leaves to its first day, and turns a count into a last day."""
        rule = self
        if not (self.weekdays or self.days):
            if self.frequency == "WEEKLY":
                rule = replace(rule, weekdays=((0, start.weekday()),))
            elif self.frequency != "DAILY":
                rule = replace(rule, days=(start.day,))
            if self.frequency == "YEARLY" and not self.months:
                rule = replace(rule, months=(start.month,))
        if self.count:
            rule = replace(rule, count=0)
            rule = replace(rule, until=max(islice(rule.occurrences(start, start), self.count), default=None))
        return rule

    def occurrences(self, start: date, since: date) -> Iterator[date]:
        """Yields the days from `since` on, of a series that began on `start`. The rule comes from `starting`."""
        endless = str(replace(self, until=None))
        moments = rrulestr(endless, dtstart=datetime.combine(self._restart(start, since), time()))
        days = takewhile(lambda day: day <= (self.until or date.max), (moment.date() for moment in moments))
        try:
            yield from (day for day in days if day >= since)
        except ValueError:
            return  # The calendar's last week runs into the year 10000.

    def _restart(self, start: date, since: date) -> date:
        """Skips whole intervals, so that an old series costs no more than a new one."""
        if since <= start:
            return start
        if self.frequency in ("DAILY", "WEEKLY"):
            origin, length = (start, 1) if self.frequency == "DAILY" else (week_of(start).start, 7)
            step = length * self.interval
            return max(start, origin + (since - origin).days // step * step * DAY)
        origin, length = (start.replace(day=1), 1) if self.frequency == "MONTHLY" else (date(start.year, 1, 1), 12)
        step, months = length * self.interval, (since.year - origin.year) * 12 + since.month - origin.month
        skipped: date = origin + relativedelta(months=months // step * step)
        return max(start, skipped)


def parse(text: str) -> Recurrence:
    """Raises ValueError for a rule that is malformed, finer than a day, or outside the supported part."""
    if len(text) > LONGEST_RULE or not text.isascii():
        raise ValueError("Not a rule.")
    pairs = [part.split("=") for part in text.strip().upper().removeprefix("RRULE:").rstrip(";").split(";")]
    parts = dict(pairs)
    frequency = parts.get("FREQ", "")
    if frequency not in _PARTS or len(parts) < len(pairs) or {"UNTIL", "COUNT"} <= parts.keys():
        raise ValueError("Not a rule for whole days.")
    if parts.keys() - _PARTS[frequency] - {"FREQ", "INTERVAL", "UNTIL", "COUNT", "WKST"}:
        raise ValueError("A part isn't supported.")

    def numbers(name: str, least: int, most: int) -> tuple[int, ...]:
        found = sorted({int(number) for number in parts[name].split(",")}) if name in parts else []
        if not all(number and least <= number <= most for number in found):
            raise ValueError(f"{name} is out of range.")
        return tuple(found)

    (interval,), (count,) = numbers("INTERVAL", 1, LONGEST_INTERVAL) or (1,), numbers("COUNT", 1, MOST_TIMES) or (0,)
    (position,) = numbers("BYSETPOS", -4, 4) or (0,)
    rule = Recurrence(
        frequency,
        interval,
        weekdays=tuple(sorted(set(map(_weekday, parts["BYDAY"].split(","))))) if "BYDAY" in parts else (),
        days=numbers("BYMONTHDAY", -31, 31),
        months=numbers("BYMONTH", 1, 12),
        position=position,
        until=_last_day(parts["UNTIL"]) if "UNTIL" in parts else None,
        count=count,
    )
    # The start of the week matters only where weeks are skipped.
    moves_weeks = parts.get("WKST", "MO") != "MO" and frequency == "WEEKLY" and interval > 1 and len(rule.weekdays) > 1
    if moves_weeks or parts.get("WKST", "MO") not in WEEKDAYS or not is_sound(rule):
        raise ValueError("The parts don't go together.")
    return rule


def is_sound(rule: Recurrence) -> bool:
    counted = {bool(nth) for nth, _weekday in rule.weekdays}
    if (rule.weekdays and rule.days) or len(counted) > 1 or not 1 <= rule.interval <= LONGEST_INTERVAL:
        return False
    if rule.position and counted != {False}:
        return False
    if rule.frequency in ("DAILY", "WEEKLY"):
        return True not in counted and not (rule.frequency == "DAILY" and rule.weekdays and rule.interval > 1)
    if rule.frequency == "YEARLY" and (rule.weekdays or rule.days):
        lengths = [months_from(_LEAP_YEAR, month).end.day for month in rule.months]
        return bool(lengths) and min(map(abs, rule.days), default=1) <= max(lengths)
    return True


def _weekday(text: str) -> tuple[int, int]:
    if not (found := _WEEKDAY.fullmatch(text)):
        raise ValueError("No such weekday.")
    return int(found[1] or 0), WEEKDAYS.index(found[2])


def _last_day(text: str) -> date:
    if not re.fullmatch(r"\d{8}(T\d{6}Z?)?", text):
        raise ValueError("No such day.")
    return date.fromisoformat(text[:8])
