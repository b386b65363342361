"""New accounts and the schedules start with the machine's time zone. Stored times and the API stay in UTC."""

import os
from zoneinfo import ZoneInfoNotFoundError, available_timezones

from tzlocal import get_localzone_name

_HANDED_DOWN = "_DAYBOOK_MACHINE_ZONE"


def _machine_zone() -> str:
    try:
        name = (get_localzone_name() or "").removeprefix("posix/")
    except ZoneInfoNotFoundError:  # The machine's files contradict each other.
        return "UTC"
    return name if name not in ("Etc/UTC", "localtime", "Factory") and name in available_timezones() else "UTC"


# Django overwrites TZ with UTC once it has read the settings, so a child process has to be told.
_inherited = os.environ.get(_HANDED_DOWN) if os.environ.get("TZ") == "UTC" else None
DAYBOOK_MACHINE_ZONE = os.environ[_HANDED_DOWN] = _inherited or _machine_zone()
