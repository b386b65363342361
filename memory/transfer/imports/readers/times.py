"""This module reads a time as people and programs spell it, and refuses to guess."""

import re
import unicodedata
from contextlib import suppress
from datetime import UTC, datetime, timedelta, timezone, tzinfo
from decimal import Decimal
from zoneinfo import ZoneInfo, ZoneInfoNotFoundError

from dateutil import parser
from django.utils.timezone import now
from django.utils.translation import gettext as _

from memory.core.errors import Invalid

_LONGEST = 120

_NUMBER = re.compile(r"(?P<whole>\d+)(?:\.\d*)?")
_COMPACT = re.compile(r"(199\d|20\d\d)(\d\d)(\d\d)(?:(\d\d)(?:(\d\d)(?:(\d\d)(\d{3})?)?)?)?(?:\.0*)?")
# Unix time, by its number of digits: seconds, milliseconds, microseconds and nanoseconds.
_UNITS_PER_SECOND = {9: 1, 10: 1, 12: 10**3, 13: 10**3, 16: 10**6, 19: 10**9}
_SPREADSHEET_EPOCH = datetime(1899, 12, 30)  # noqa: DTZ001
# A count that falls before this, or over a year ahead, is some other number.
_EARLIEST_YEAR = 1990

_WEEKDAY = re.compile(
    r"\(?(?:(?:星期|礼拜|禮拜|[周週])[一二三四五六日天]|[月火水木金土日]曜日?)\)?|\([月火水木金土日](?:・祝)?\)"
)
_ERA = re.compile(r"(令和|平成)(\d{1,2}|元)(?=年)")
_YEAR_BEFORE_ERA = {"令和": 2018, "平成": 1988}
_CJK_DATE = re.compile(r"(\d{4}) ?年 ?(\d{1,2}) ?月 ?(\d{1,2}) ?[日号號]?")
_CJK_CLOCK = re.compile(r"(\d{1,2}) ?[時时点點] ?(?:(半)|(\d{1,2}) ?分?(?: ?(\d{1,2}) ?秒)?)?")
# The hours that each part of the day may mean.
_PARTS_OF_DAY = {
    **dict.fromkeys(["上午", "午前", "凌晨", "早上", "早晨"], range(12)),
    **dict.fromkeys(["下午", "午後"], range(12, 24)),
    **dict.fromkeys(["晚上", "傍晚"], range(16, 24)),
    "中午": range(11, 15),
}
_PART_OF_DAY = re.compile("|".join(_PARTS_OF_DAY))
_LOG_DATE = re.compile(r"(?<=/[A-Za-z]{3}/\d{4}):")  # 02/Mar/2024:09:14:00
_SIX_PARTS = re.compile(r"^(\d{4})[-:_](\d\d)[-:_](\d\d)[ _T-](\d\d)[-:_.](\d\d)[-:_.](\d\d)$")  # File names, EXIF
_MONTH_NAME = re.compile("jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec", re.IGNORECASE)
# A date that reads differently under these two defaults has a part missing.
_DEFAULTS = (datetime(2000, 1, 1), datetime(2004, 3, 2))  # noqa: DTZ001

# Hours ahead of UTC. Names with several common meanings are left out: CST is in both Chicago and Shanghai.
_ZONE_NAMES = {
    **{"Z": 0, "UT": 0, "UTC": 0, "GMT": 0, "WET": 0, "WEST": 1, "CET": 1, "CEST": 2, "EET": 2, "EEST": 3, "MSK": 3},
    **{"HKT": 8, "SGT": 8, "JST": 9, "KST": 9, "AEST": 10, "AEDT": 11, "NZST": 12, "NZDT": 13},
    **{"EST": -5, "EDT": -4, "MST": -7, "MDT": -6, "PST": -8, "PDT": -7},
    **{"北京时间": 8, "中国标准时间": 8, "日本時間": 9, "日本標準時": 9},
}
# An offset follows a clock, unlike the end of a date. Any name after it only repeats it.
_OFFSET = re.compile(
    r"(?P<clock>(?:\d:\d\d|\d(?= ?[AP])|[T ]\d{4}|[T ]\d{6})(?:[.,]\d+)?(?: ?[AP]\.?M\.?)?) *\(?(?:GMT|UTC)? *"
    r"(?P<sign>[+-])(?P<hours>\d\d?)(?::?(?P<minutes>[0-5]\d))?(?![\d:-])\)?(?: *(?:\(.*\)|\[.*\]|[A-Z]{2,5}\b))?",
    re.IGNORECASE,
)
_ZONE_PLACE = re.compile(r"[(\[]?(?P<key>[A-Z][a-z]+(?:/[A-Z][A-Za-z_-]+){1,2})[)\]]?$")
_ZONE_NAME = re.compile(rf"\(?(?<![A-Z])(?P<name>{'|'.join(_ZONE_NAMES)})(?![A-Z+-])\)?", re.IGNORECASE)


def read_time(value: object) -> datetime | None:
    if isinstance(value, dict):
        value = value.get("$date", value)  # As MongoDB exports it.
    if value is None or not (text := str(value).strip()):
        return None
    with suppress(ValueError, OverflowError):
        spelled = format(Decimal(text), "f") if isinstance(value, float) else text
        # The years at the ends of the calendar can't be moved to another zone.
        if len(spelled) <= _LONGEST and 1 < (found := _parse(spelled)).year < 9999:
            return found
    reason = _("Can't tell which time %(value)r is. Write it like 2026-03-02T09:14:00Z.")
    raise Invalid("at", reason % {"value": text[:_LONGEST]})


def read_export_time(value: object) -> datetime | None:
    """Nobody can correct an export, so there a message outlives a bad time."""
    with suppress(Invalid):
        return read_time(value)
    return None


def _parse(text: str) -> datetime:
    # A spreadsheet marks a cell as text with an apostrophe.
    text = unicodedata.normalize("NFKC", text).replace("\u2212", "-").removeprefix("'")
    if number := _NUMBER.fullmatch(text):
        return _read_number(text, digits=len(number["whole"]))
    with suppress(ValueError):
        return datetime.fromisoformat(text)
    text = _SIX_PARTS.sub(r"\1-\2-\3 \4:\5:\6", _LOG_DATE.sub(" ", _in_digits(text)))
    part_of_day = _PART_OF_DAY.search(text)
    text, zone = _split_zone(_PART_OF_DAY.sub(" ", text, count=1))
    found = _read_local(text.strip())
    if part_of_day:
        hours = [hour for hour in _PARTS_OF_DAY[part_of_day[0]] if found.hour in (hour, hour % 12, hour % 12 or 12)]
        if not hours or ":" not in text:
            raise ValueError(text)
        found = found.replace(hour=hours[0])
    return found.replace(tzinfo=zone)


def _read_number(text: str, *, digits: int) -> datetime:
    """Reads a date without separators, Unix time or a spreadsheet's count of days, if exactly one makes sense."""
    counted, readings = None, []
    if unit := _UNITS_PER_SECOND.get(digits):
        counted = datetime.fromtimestamp(float(text) / unit, UTC)
    elif digits == 5:
        counted = _SPREADSHEET_EPOCH + timedelta(seconds=round(float(text) * 86_400))
    if counted and _EARLIEST_YEAR <= counted.year <= now().year + 1:
        readings.append(counted)
    if compact := _COMPACT.fullmatch(text):
        year, month, day, hour, minute, second, milliseconds = map(int, compact.groups("0"))
        with suppress(ValueError):
            readings.append(datetime(year, month, day, hour, minute, second, milliseconds * 1000))  # noqa: DTZ001
    if len(readings) != 1:
        raise ValueError(text)
    return readings[0]


def _in_digits(text: str) -> str:
    """Respells a Chinese or Japanese date and clock."""
    text = _ERA.sub(lambda era: str(_YEAR_BEFORE_ERA[era[1]] + int(era[2].replace("元", "1"))), text)
    text = _WEEKDAY.sub(" ", _CJK_DATE.sub(r"\1-\2-\3 ", text))
    return _CJK_CLOCK.sub(lambda at: f"{at[1]}:{30 if at[2] else at[3] or 0:0>2}:{at[4] or 0:0>2} ", text)


def _split_zone(text: str) -> tuple[str, tzinfo | None]:
    """Returns the text without its zone, and the zone. Raises `ValueError` for a zone that doesn't exist."""
    if found := _OFFSET.search(text):
        offset = timedelta(hours=int(found["hours"]), minutes=int(found["minutes"] or 0))
        return text.replace(found[0], f"{found['clock']} "), timezone(-offset if found["sign"] == "-" else offset)
    if found := _ZONE_PLACE.search(text):
        try:
            return text[: found.start()], ZoneInfo(found["key"])
        except (ZoneInfoNotFoundError, OSError):
            raise ValueError(text) from None
    if found := _ZONE_NAME.search(text):
        return _ZONE_NAME.sub(" ", text, count=1), timezone(timedelta(hours=_ZONE_NAMES[found["name"].upper()]))
    return text, None


def _read_local(text: str) -> datetime:
    one: datetime = parser.parse(text, default=_DEFAULTS[0], tzinfos=_no_zone)
    orders = [{"dayfirst": not re.match(r"\d{4}", text)}]
    if not _MONTH_NAME.search(text):
        orders.append({"yearfirst": True})  # 24/03/13 is in 2024 in Tokyo, and in 2013 in London.
    if any(parser.parse(text, default=_DEFAULTS[1], tzinfos=_no_zone, **order) != one for order in orders):
        raise ValueError(text)
    return one


def _no_zone(name: str | None, seconds: int | None) -> None:
    """dateutil reads "GMT+9" as nine hours behind, and "GMT +9" as GMT, so no zone is left to it."""
    if name or seconds is not None:
        raise ValueError(name)
