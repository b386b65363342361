"""A stream's `session_id` reads "user:source", but it is a stored column and is never parsed back."""

import re

from django.utils.translation import gettext as _

from memory.core.errors import Invalid

BAD_SESSION = "MEMORY_BAD_SESSION"
LONGEST = 2000

# Escaped with "~" rather than "%", so that an id means the same in a URL whether or not a client quotes it.
_RESERVED = re.compile(r"[^A-Za-z0-9_.@+\-\x80-\U0010ffff]")
_WELL_FORMED = re.compile(r"[^:\x00-\x1f]+:[^\x00-\x1f]+")


def session_id(*parts: str) -> str:
    """Different lists of parts never give the same id."""
    return ":".join(_RESERVED.sub(lambda found: f"~{ord(found[0]):02X}", part) for part in parts)


def check_session_id(given: str) -> str:
    if len(given) > LONGEST or not _WELL_FORMED.fullmatch(given):
        raise Invalid("session_id", _("Not a session id. Use one from GET /chat/sessions."), code=BAD_SESSION)
    return given
