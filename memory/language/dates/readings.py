"""Places a phrase's fields on the calendar, choosing among the days that it could mean."""

from collections.abc import Callable, Iterable
from contextlib import suppress
from dataclasses import dataclass
from datetime import date, datetime
from typing import Literal

from dateutil.easter import easter

from memory.language.dates.days import DAY, FRIDAY, WEEK, Days, months_from, move, nth_weekday, part_of, week_of
from memory.language.dates.fields import Fields
from memory.language.dates.rules import read_data

Tense = Literal["past", "future"]
# A two-digit year is read as at most this far ahead.
YEARS_AHEAD = 20
# With no sign of tense, a yearly date that has only just gone by is that one, not next year's.
JUST_GONE = 45 * DAY
# Even with a future sign: "the deadline is 10 June", said on the 11th.
BARELY_GONE = 14 * DAY
# How far off a day may lie and still be meant because it falls on the stated weekday. Past that, the weekday is a slip.
OTHER_MONTH, OTHER_YEAR = 100 * DAY, 183 * DAY


@dataclass(frozen=True)
class Reading:
    days: Days
    day: date | None = None  # set when the phrase names one day
    limit: date | None = None  # the last day of a period that has a definite end
    vague: bool = False


def read(fields: Fields, now: datetime, tense: Tense | None) -> Reading | None:
    """Returns None when the calendar has no such day."""
    try:
        return _read_distance(fields, now) if fields.amounts else _read_named(fields, now.date(), tense)
    except (ValueError, OverflowError):
        return None


def read_near(fields: Fields, near: date) -> Reading | None:
    """Reads a date that leaves out its month or its year as the nearest such day."""
    try:
        days = min(_candidates(fields, near), key=lambda days: abs(days.start - near))
    except (ValueError, OverflowError):
        return None
    return Reading(days, days.start)


def _read_distance(fields: Fields, now: datetime) -> Reading:
    moment = now
    for amount, unit in fields.amounts:
        moment = move(moment, fields.sign * amount, unit)
    day = moment.date()
    if fields.stretch:
        return Reading(Days(min(day, now.date()), max(day, now.date())), limit=day if fields.part else None)
    if fields.weekday is not None and fields.counts_weeks:
        day = week_of(day).start + fields.weekday * DAY
    if fields.weekday is not None or fields.exact:
        return Reading(Days(day, day), day)
    amount, unit = fields.amounts[-1]
    if unit == "year" and amount % 1 == 0:
        around = months_from(day.year, 1, 12)
    elif unit in ("year", "month"):
        around = months_from(day.year, day.month)
    elif unit in ("week", "fortnight") or fields.vague:
        around = Days(day - 3 * DAY, day + 3 * DAY)
    else:
        around = Days(day, day)
    if fields.vague and unit not in ("second", "minute", "hour"):
        return Reading(around)
    return Reading(around, day, vague=fields.sign < 0 and around.start != around.end)


def _read_named(fields: Fields, today: date, tense: Tense | None) -> Reading:
    candidates = _candidates(fields, today)
    days = _choose(candidates, fields, today, tense)
    days = _on_its_weekday(candidates, days, fields, today, tense)
    if days.start == days.end:
        return Reading(days, days.start, vague=fields.vague or fields.passing)
    limit = days.end if fields.part in ("end", "within") else None
    if limit and days.end - days.start == 6 * DAY:
        friday = days.start + FRIDAY * DAY
        limit = friday if today <= friday or today > days.end else limit
    return Reading(part_of(days, fields.part or ""), limit=limit)


def _candidates(fields: Fields, today: date) -> list[Days]:
    """Lists every day or period near today that the fields fit, earliest first."""
    if fields.day_shift is not None:
        return [_single(today + fields.day_shift * DAY)]
    if fields.quarter_shift is not None:
        return [months_from(today.year, (today.month - 1) // 3 * 3 + 1 + 3 * fields.quarter_shift, 3)]
    if fields.month_shift is not None:
        return [_in_month(fields, months_from(today.year, today.month + fields.month_shift))]
    year = _year(fields, today)
    if year is not None:
        return [_in_year(fields, year)]
    if fields.holiday or any(value is not None for value in (fields.month, fields.season, fields.quarter, fields.half)):
        reach = 8 if (fields.month, fields.day) == (2, 29) else 2
        return _possible(lambda year: _in_year(fields, year), range(today.year - reach, today.year + reach + 1))
    if fields.day is not None:
        reach = 2 if fields.weekday is None else 4
        months = range(today.month - reach, today.month + reach + 1)
        return _possible(lambda month: _in_month(fields, months_from(today.year, month)), months)
    shifts = (-1, 0, 1) if fields.week_shift is None else (fields.week_shift,)
    return [_in_week(fields, week_of(today + shift * WEEK)) for shift in shifts]


def _possible(place: Callable[[int], Days], numbers: Iterable[int]) -> list[Days]:
    found = []
    for number in numbers:
        with suppress(ValueError):
            found.append(place(number))
    return found


def _year(fields: Fields, today: date) -> int | None:
    if fields.year is None:
        return None if fields.year_shift is None else today.year + fields.year_shift
    if fields.era:
        return fields.era + fields.year
    if fields.year >= 100:
        return fields.year
    latest = today.year + YEARS_AHEAD
    return latest - (latest - fields.year) % 100


def _in_year(fields: Fields, year: int) -> Days:
    if fields.holiday:
        return _single(_holiday_in(year, fields.holiday))
    if fields.month is not None:
        if not 1 <= fields.month <= 12:
            raise ValueError("No such month.")
        return _in_month(fields, months_from(year, fields.month))
    if fields.season:
        return months_from(year, fields.season, 3)
    if fields.quarter:
        return months_from(year, 3 * fields.quarter - 2, 3)
    if fields.half:
        return months_from(year, 6 * fields.half - 5, 6)
    return months_from(year, 1, 12)


def _holiday_in(year: int, name: str) -> date:
    """Places a holiday of `data/holidays.toml`. Raises ValueError for a year that a lunar holiday's table lacks."""
    rule = read_data("holidays")[name]
    day: date
    if "from" in rule:
        day = easter(year) if rule["from"] == "easter_sunday" else _holiday_in(year, rule["from"])
    elif "days" in rule:
        listed = rule["days"].split()
        index = year - rule["first_year"]
        if not 0 <= index < len(listed):
            raise ValueError(f"{name} isn't listed for {year}.")
        day = date.fromisoformat(f"{year}-{listed[index]}")
    elif "weekday" in rule:
        day = nth_weekday(months_from(year, rule["month"]), rule["weekday"], rule["nth"])
    else:
        day = date(year, rule["month"], rule["day"])
    return day + int(rule.get("plus", 0)) * DAY


def _in_month(fields: Fields, month: Days) -> Days:
    if fields.day is not None:
        return _single(month.end if fields.day < 0 else month.start.replace(day=fields.day))
    if fields.nth is None:
        return month
    if fields.weekday is not None:
        return _single(nth_weekday(month, fields.weekday, fields.nth))
    # A week belongs to the month that holds its Thursday, and a weekend to the one that holds its Saturday.
    return _in_week(fields, week_of(nth_weekday(month, 5 if fields.weekend else 3, fields.nth)))


def _in_week(fields: Fields, week: Days) -> Days:
    if fields.weekday is not None:
        return _single(week.start + fields.weekday * DAY)
    return Days(week.end - DAY, week.end) if fields.weekend else week


def _single(day: date) -> Days:
    return Days(day, day)


def _on_its_weekday(candidates: list[Days], usual: Days, fields: Fields, today: date, tense: Tense | None) -> Days:
    """Finds the near month in which "Friday the 13th" is a Friday, or the year for "Monday, 3 March"."""
    if fields.day is None or fields.weekday is None:
        return usual
    if fields.month is not None:
        behind = ahead = OTHER_YEAR
    else:
        is_a_day_out = (usual.start.weekday() - fields.weekday) % 7 in (1, 6)  # The commonest slip.
        behind = ahead = JUST_GONE if is_a_day_out else OTHER_MONTH
    if fields.which in ("last", "latest"):
        behind, ahead = BARELY_GONE, -DAY
    elif fields.which:
        behind, ahead = WEEK, BARELY_GONE
    elif tense == "future":
        behind = BARELY_GONE
    elif tense == "past" and fields.month is None:
        ahead = JUST_GONE  # "I booked Thursday the 19th" is still to come.
    near = [days for days in candidates if -behind <= days.start - today <= ahead]
    fitting = [days for days in near if days.start.weekday() == fields.weekday]
    # February and March share their weekdays, so two days may fit.
    timely = [days for days in fitting if tense and (days.start < today) == (tense == "past")]
    return min(timely or fitting, key=lambda days: abs(days.start - today), default=usual)


def _choose(candidates: list[Days], fields: Fields, today: date, tense: Tense | None) -> Days:
    if len(candidates) == 1:
        return candidates[0]
    gone = [days for days in candidates if days.end < today]
    ahead = [days for days in candidates if days.end >= today]
    if not gone or not ahead:
        raise ValueError("No such day near today.")
    previous, upcoming = gone[-1], ahead[0]
    under_way = upcoming.start <= today
    weekly = upcoming.start - previous.start == WEEK
    if fields.which == "latest" or (fields.which == "last" and not weekly):
        return previous
    if fields.which == "coming" or (fields.which == "next" and not weekly):
        return ahead[1] if under_way and len(ahead) > 1 else upcoming
    if weekly:
        return _choose_weekly(candidates, previous, upcoming, fields, today, tense)
    if under_way:
        return upcoming
    since, until = today - previous.end, upcoming.start - today
    if fields.which == "this" and (tense is None or since < JUST_GONE):
        return previous if previous.end.year == today.year else upcoming
    yearly = since + until > 2 * JUST_GONE
    recent = yearly and since <= (JUST_GONE if tense is None else BARELY_GONE)
    return previous if tense == "past" or recent else upcoming


def _choose_weekly(
    weeks: list[Days], previous: Days, upcoming: Days, fields: Fields, today: date, tense: Tense | None
) -> Days:
    last_week, this_week, next_week = weeks
    if fields.which == "next":
        return next_week
    if fields.which == "following":
        # Tomorrow would have been called tomorrow.
        return upcoming if upcoming.start > today + DAY else next_week
    if fields.which == "last":
        # By the weekend, the working week is already "last".
        return previous if today.weekday() > FRIDAY else last_week
    if fields.which == "this" and tense is None:
        return this_week
    if tense == "past" and not (upcoming.start <= today and (fields.which or fields.weekend)):
        return previous
    return upcoming
