"""Daybook's transcript: one JSON object for each message."""

from collections.abc import Iterator
from typing import Any

from django.utils.translation import gettext as _

from memory.errors import Invalid
from memory.imports.readers.chats import ChatReader, Json
from memory.imports.readers.times import read_time
from memory.imports.records import Said

_NAMES = ("conversation", "data_source", "id", "role", "speaker")
_PASSED_ON = ("content", "metadata", "name", "tool_calls", "tool_call_id")
_TIMES = ("at", "timestamp", "created_at")


def _claims(line: Json) -> bool:
    fields = _fields(line)
    return "content" in fields and any(name in fields for name in ("conversation", "role", "speaker"))


def _parse(line: Json, place: str) -> Iterator[Said]:
    fields = _fields(line)
    names = {name: _name(name, fields.get(name)) for name in _NAMES}
    if not names["conversation"]:
        raise Invalid("conversation", _("This field is required."))
    message = {name: fields[name] for name in _PASSED_ON if name in fields}
    message |= {"role": names["role"].strip().lower() or "user", "speaker": names["speaker"], "id": names["id"]}
    at = read_time(next((fields[name] for name in _TIMES if name in fields), None))
    yield Said(place, names["conversation"], message, at, data_source=names["data_source"])


def _fields(line: Json) -> dict[str, Any]:
    return {name.strip().lower(): value for name, value in line.items()}


def _name(field: str, value: object) -> str:
    """Databases write their ids as numbers."""
    if isinstance(value, bool) or not isinstance(value, str | int | None):
        raise Invalid(field, _("Must be text."))
    return "" if value is None else str(value)


reader = ChatReader(_claims, _parse)
