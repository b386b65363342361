"""This module finds the zone in a written time."""

import re
from datetime import timedelta, timezone, tzinfo
from zoneinfo import ZoneInfo, ZoneInfoNotFoundError

# Hours ahead of UTC. Names with several common meanings are left out: CST is in both Chicago and Shanghai.
_NAMES = {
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
_PLACE = re.compile(r"[(\[]?(?P<key>[A-Z][a-z]+(?:/[A-Z][A-Za-z_-]+){1,2})[)\]]?$")
_NAME = re.compile(rf"\(?(?<![A-Z])(?P<name>{'|'.join(_NAMES)})(?![A-Z+-])\)?", re.IGNORECASE)


def split_zone(text: str) -> tuple[str, tzinfo | None]:
    """Returns the text without its zone, and the zone. Raises `ValueError` for a zone that doesn't exist."""
    if found := _OFFSET.search(text):
        offset = timedelta(hours=int(found["hours"]), minutes=int(found["minutes"] or 0))
        return text.replace(found[0], f"{found['clock']} "), timezone(-offset if found["sign"] == "-" else offset)
    if found := _PLACE.search(text):
        try:
            return text[: found.start()], ZoneInfo(found["key"])
        except (ZoneInfoNotFoundError, OSError):
            raise ValueError(text) from None
    if found := _NAME.search(text):
        return _NAME.sub(" ", text, count=1), timezone(timedelta(hours=_NAMES[found["name"].upper()]))
    return text, None
