"""Does calendar arithmetic. Weeks start on Monday, and seasons are the northern meteorological ones."""

from dataclasses import dataclass
from datetime import date, datetime, timedelta

from dateutil.relativedelta import relativedelta

DAY = timedelta(days=1)
WEEK = timedelta(days=7)
FRIDAY = 4
SECONDS = {"second": 1, "minute": 60, "hour": 3600, "day": 86400, "week": 7 * 86400, "fortnight": 14 * 86400}
MONTHS = {"month": 1, "year": 12, "decade": 120}


@dataclass(frozen=True)
class Days:
    start: date
    end: date


def months_from(year: int, month: int, count: int = 1) -> Days:
    """Returns `count` whole months. `month` may lie outside 1 to 12, and then runs into the years around."""
    start = date(year, 1, 1) + relativedelta(months=month - 1)
    return Days(start, start + relativedelta(months=count) - DAY)


def week_of(day: date) -> Days:
    monday = day - day.weekday() * DAY
    return Days(monday, monday + 6 * DAY)


def nth_weekday(within: Days, weekday: int, nth: int) -> date:
    """Counts from the end when `nth` is -1. Raises ValueError when there is no such day."""
    if nth < 0:
        return within.end - (within.end.weekday() - weekday) % 7 * DAY
    day = within.start + (weekday - within.start.weekday()) % 7 * DAY + (nth - 1) * WEEK
    if day > within.end:
        raise ValueError("The period has too few of that weekday.")
    return day


def part_of(days: Days, part: str) -> Days:
    """Returns the first, middle or last third of the days, or all of them for any other part."""
    third = ((days.end - days.start).days + 1) // 3 * DAY
    if not third:
        return days
    if part == "early":
        return Days(days.start, days.start + third - DAY)
    if part == "middle":
        return Days(days.start + third, days.start + 2 * third - DAY)
    if part in ("late", "end"):
        return Days(days.start + 2 * third, days.end)
    return days


def move(moment: datetime, amount: float, unit: str) -> datetime:
    if unit in SECONDS:
        return moment + timedelta(seconds=amount * SECONDS[unit])
    if unit in MONTHS:
        months = amount * MONTHS[unit]
        moved: datetime = moment + relativedelta(months=int(months))
        return moved + round((months - int(months)) * 30) * DAY
    if unit != "workday":
        raise ValueError(f"Unknown unit: {unit!r}.")
    step = DAY if amount > 0 else -DAY
    weeks, rest = divmod(max(int(abs(amount)) - 1, 0), 5)
    moment += 7 * weeks * step
    for _ in range(rest + 1):
        moment += step
        while moment.weekday() > FRIDAY:
            moment += step
    return moment
