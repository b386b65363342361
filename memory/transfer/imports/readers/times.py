"""This module reads a time as people and programs spell it, and refuses to guess."""

import re
import unicodedata
from contextlib import suppress
from datetime import UTC, datetime, timedelta
from decimal import Decimal

from dateutil import parser
from django.utils import timezone
from django.utils.translation import gettext as _

from memory.core.errors import Invalid
from memory.transfer.imports.readers.zones import split_zone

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
    text, zone = split_zone(_PART_OF_DAY.sub(" ", text, count=1))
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
    if counted and _EARLIEST_YEAR <= counted.year <= timezone.now().year + 1:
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
