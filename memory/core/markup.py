"""Puts stored text into XML, so that nothing a user typed can close, open or break an element."""

import re
from collections.abc import Iterable
from datetime import UTC, date, datetime
from xml.sax.saxutils import escape

Attribute = str | int | bool | date | None

# XML 1.0 has no way to write these, not even as a character reference.
_FORBIDDEN = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")
# A parser would read a bare line break or tab in an attribute as a space.
_IN_ATTRIBUTES = {'"': "&quot;", "\n": "&#10;", "\r": "&#13;", "\t": "&#9;"}


def escape_text(text: str) -> str:
    """A character that XML forbids becomes U+FFFD."""
    return escape(_FORBIDDEN.sub("\ufffd", text))


def element(tag: str, text: str, /, **attributes: Attribute) -> str:
    """Writes an element that holds plain text, which it escapes."""
    return f"{open_tag(tag, **attributes)}{escape_text(text)}</{tag}>"


def wrap(tag: str, children: Iterable[str], /, **attributes: Attribute) -> str:
    """Writes an element around children that this module made, and so doesn't escape them again."""
    return f"{open_tag(tag, **attributes)}{''.join(children)}</{tag}>"


def open_tag(tag: str, /, **attributes: Attribute) -> str:
    """Leaves out attributes that are None, False or blank. Times are written in UTC."""
    given = ((name, value) for name, value in attributes.items() if value is not False and value not in (None, ""))
    return f"<{tag}" + "".join(f' {name}="{_attribute(value)}"' for name, value in given) + ">"


def _attribute(value: Attribute) -> str:
    if value is True:
        return "true"
    if isinstance(value, datetime):
        return value.astimezone(UTC).isoformat(timespec="seconds").replace("+00:00", "Z")
    return escape(_FORBIDDEN.sub("\ufffd", str(value)), _IN_ATTRIBUTES)
