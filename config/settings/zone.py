"""The machine's time zone, which new accounts and the schedules start with. Stored times and the API stay in UTC."""

import os
from zoneinfo import ZoneInfo, ZoneInfoNotFoundError

from tzlocal import get_localzone_name

_HANDED_DOWN = "_DAYBOOK_MACHINE_ZONE"


def _machine_zone() -> str:
    try:
        name = ZoneInfo(get_localzone_name() or "UTC").key
    except (ZoneInfoNotFoundError, ValueError):
        return "UTC"
    return "UTC" if name == "Etc/UTC" else name


# Django overwrites TZ with UTC once it has read the settings, so a child process has to be told.
_inherited = os.environ.get(_HANDED_DOWN) if os.environ.get("TZ") == "UTC" else None
DAYBOOK_MACHINE_ZONE = os.environ[_HANDED_DOWN] = _inherited or _machine_zone()
