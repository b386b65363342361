"""Reads a time as people and programs spell it, and refuses to guess."""

import re
from contextlib import suppress
from datetime import UTC, datetime

from dateutil import parser
from django.utils.translation import gettext as _

from memory.errors import Invalid

# As seconds, anything later would be after the year 5000, so it is milliseconds.
_LATEST_SECONDS = 1e11
_LONGEST = 80
_EPOCH = re.compile(r"\d{9,13}(?:\.\d+)?")
_CJK_UNITS = str.maketrans({"年": "-", "月": "-", "日": " ", "時": "h", "时": "h", "分": "m", "秒": "s"})
# A date that reads differently under these two defaults has a part missing.
_DEFAULTS = (datetime(2000, 1, 1), datetime(2004, 3, 2))  # noqa: DTZ001


def read_time(value: object) -> datetime | None:
    if value is None or not (text := str(value).strip()):
        return None
    with suppress(ValueError, OverflowError):
        # The years at the ends of the calendar can't be moved to another zone.
        if len(text) <= _LONGEST and 1 < (found := _parse(text)).year < 9999:
            found.utcoffset()  # Raises for an offset of a day or more, which dateutil lets through.
            return found
    reason = _("Can't tell which time %(value)r is. Write it like 2026-03-02T09:14:00Z.")
    raise Invalid("at", reason % {"value": text[:40]})


def read_export_time(value: object) -> datetime | None:
    """Nobody can correct an export, so there a message outlives a bad time."""
    with suppress(Invalid):
        return read_time(value)
    return None


def _parse(text: str) -> datetime:
    if _EPOCH.fullmatch(text):
        number = float(text)
        return datetime.fromtimestamp(number / 1000 if number > _LATEST_SECONDS else number, UTC)
    with suppress(ValueError):
        return datetime.fromisoformat(text)
    # dateutil reads "GMT+9" the POSIX way, as nine hours behind.
    text = re.sub(r"(?:GMT|UTC)(?=[+-]\d)", "", text.translate(_CJK_UNITS))
    year_first = bool(re.match(r"\d{4}", text))
    one: datetime = parser.parse(text, default=_DEFAULTS[0], tzinfos=_offset)
    other = parser.parse(text, default=_DEFAULTS[1], tzinfos=_offset, dayfirst=not year_first)
    if one != other:
        raise ValueError(text)
    return one


def _offset(name: str | None, seconds: int | None) -> int | None:
    if name and seconds is None:
        raise ValueError(name)  # CST is in both Chicago and Shanghai.
    return seconds
