"""Services run these checks on their input, so that every way in gives the same refusal."""

import math
import re
from collections.abc import Collection, Mapping
from functools import cache
from typing import Any
from zoneinfo import available_timezones

from django.conf import settings
from django.utils.translation import gettext as _

from memory.core.errors import Invalid, TooLarge

Metadata = dict[str, str | int | float | bool | None]

NAME_LENGTH = 200
METADATA_KEYS = 32
METADATA_VALUE_LENGTH = 1000

_UNSTORABLE = re.compile("[\x00\ud800-\udfff]")
_CONTROL = re.compile("[\x00-\x1f\x7f]")


def check_storable(field: str, text: str) -> str:
    """PostgreSQL stores neither a NUL nor half of a surrogate pair."""
    if found := _UNSTORABLE.search(text):
        what = _("a NUL character") if found.group() == "\x00" else _("a lone surrogate")
        raise Invalid(field, _("Holds %(what)s, which can't be stored.") % {"what": what})
    return text


def check_text(field: str, text: str) -> str:
    """Checks the body of a note, a message or a memory."""
    limit = settings.DAYBOOK_MAX_TEXT_BYTES
    if len(check_storable(field, text).encode()) > limit:
        reason = _("Larger than the limit of %(limit)s bytes.") % {"limit": f"{limit:,}"}
        raise TooLarge.of(field, reason)
    return text


def check_query(field: str, query: str) -> str:
    limit = settings.DAYBOOK_MAX_QUERY_CHARACTERS
    if len(check_storable(field, query)) > limit:
        reason = _("Longer than the limit of %(limit)s characters.") % {"limit": f"{limit:,}"}
        raise TooLarge.of(field, reason)
    if not query.strip():
        raise Invalid(field, _("May not be blank."))
    return query


def check_name(field: str, name: str, *, length: int = NAME_LENGTH, blank: bool = False) -> str:
    """A name is one short line. It is returned unchanged, so that two different names never become one."""
    if _CONTROL.search(check_storable(field, name)):
        raise Invalid(field, _("May not hold line breaks or control characters."))
    if len(name) > length:
        raise Invalid(field, _("Longer than the limit of %(limit)s characters.") % {"limit": length})
    if not blank and not name.strip():
        raise Invalid(field, _("May not be blank."))
    return name


def check_choice(field: str, value: str, choices: Collection[str]) -> str:
    if value not in choices:
        raise Invalid(field, _("Choose among: %(choices)s.") % {"choices": ", ".join(choices)})
    return value


def check_range(field: str, value: int, least: int, most: int) -> int:
    if not least <= value <= most:
        raise Invalid(field, _("Must be from %(least)s to %(most)s.") % {"least": least, "most": f"{most:,}"})
    return value


def check_metadata(field: str, metadata: Mapping[str, Any] | None) -> Metadata:
    if metadata is None:
        return {}
    if not isinstance(metadata, Mapping) or len(metadata) > METADATA_KEYS:
        raise Invalid(field, _("Must be an object of at most %(limit)s keys.") % {"limit": METADATA_KEYS})
    for key, value in metadata.items():
        check_name(field, key)
        if not isinstance(value, str | int | float | None) or (isinstance(value, float) and not math.isfinite(value)):
            raise Invalid(f"{field}.{key}", _("Must be text, a number, true, false or null."))
        if len(check_storable(f"{field}.{key}", str(value))) > METADATA_VALUE_LENGTH:
            reason = _("Longer than the limit of %(limit)s characters.") % {"limit": METADATA_VALUE_LENGTH}
            raise Invalid(f"{field}.{key}", reason)
    return dict(metadata)


@cache
def time_zones() -> frozenset[str]:
    return frozenset(available_timezones() - {"localtime", "Factory"})


def check_time_zone(field: str, name: str) -> str:
    if name not in time_zones():
        raise Invalid(field, _("Not a time zone. Use a name such as Europe/Paris or Asia/Tokyo."))
    return name
