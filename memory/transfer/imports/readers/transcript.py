"""A transcript has one JSON object for each message, and is often made from a table by a script."""

import json
import math
import re
from collections.abc import Iterator
from dataclasses import replace
from datetime import UTC, datetime
from typing import Any
from unicodedata import normalize

from django.utils.translation import gettext as _

from memory.conversations.messages import ROLES
from memory.core.errors import Invalid
from memory.transfer.imports.readers.chats import ChatReader, Json
from memory.transfer.imports.readers.times import read_time
from memory.transfer.uploads.records import Said

_TEXTS = ("id", "speaker", "name", "tool_call_id")
_TIMES = ("at", "timestamp", "created_at")
_HEADINGS = {
    **dict.fromkeys(["data source", "data-source", "datasource"], "data_source"),
    **dict.fromkeys(["created at", "created-at", "createdat"], "created_at"),
}
_ROLES = {
    **{role: role for role in ROLES},
    **dict.fromkeys(["", "human", "用户", "用戶", "ユーザー", "ユーザ"], "user"),
    **dict.fromkeys(["ai", "bot", "chatbot", "model", "gpt", "助手", "アシスタント"], "assistant"),
    **dict.fromkeys(["系统", "系統", "システム"], "system"),
}
# How pandas, SQL and JavaScript print an empty cell.
_NOTHING = frozenset({"", "nan", "nat", "none", "null", "undefined", "<na>"})
_UNIX_TIME = re.compile(r"\d{9,13}(?:\.\d+)?")
_UNREAD_OFFSET = re.compile(r"(?:GMT|UTC) +[+-]\d")


def _claims(line: Json) -> bool:
    fields = _fields(line)
    return "content" in fields and any(name in fields for name in ("conversation", "role", "speaker"))


def _parse(line: Json, place: str) -> Iterator[Said]:
    if line and all(_value(value) in (None, "") for value in line.values()):
        return  # An empty row of the table.
    fields = _fields(line)
    if not (conversation := _text("conversation", fields.get("conversation"))):
        raise Invalid("conversation", _("This field is required."))
    message: dict[str, Any] = {name: _text(name, fields.get(name)) for name in _TEXTS}
    message |= {
        name: _decoded(name, fields[name]) for name in ("metadata", "tool_calls") if _is_given(fields.get(name))
    }
    message["role"] = _role(fields.get("role"))
    if "content" in fields:
        message["content"] = _content(fields["content"])
    at = read_time(next((fields[name] for name in _TIMES if _is_given(fields.get(name))), None))
    said = Said(place, conversation, message, at, data_source=_text("data_source", fields.get("data_source")))
    yield replace(said, first_read_as=_first_reading(line, said))


def _fields(line: Json) -> dict[str, Any]:
    """A script that reads a table leaves its byte order mark on the first heading."""
    named = {name.removeprefix("\ufeff").strip().lower(): _value(value) for name, value in line.items()}
    return {name: named[heading] for heading, name in _HEADINGS.items() if heading in named} | named


def _value(value: object) -> object:
    """pandas writes NaN for an empty cell."""
    return None if isinstance(value, float) and math.isnan(value) else value


def _is_given(value: object) -> bool:
    return value not in (None, [], {}) and not (isinstance(value, str) and value.strip().lower() in _NOTHING)


def _text(field: str, value: object) -> str:
    """Databases write their ids as numbers, and a column with an empty cell turns 12 into 12.0."""
    if isinstance(value, float) and abs(value) < 2**53:  # A larger one has lost its last digits.
        return str(value).removesuffix(".0")
    if isinstance(value, bool) or not isinstance(value, str | int | None):
        raise Invalid(field, _("Can't read %(value).40r as text. Write it in full, in quotes.") % {"value": value})
    return "" if value is None else str(value)


def _content(value: object) -> object:
    """A spreadsheet takes the answer "42" for a number, and "true" for a truth value."""
    return json.dumps(value).removesuffix(".0") if isinstance(value, int | float) else value


def _role(value: object) -> str:
    if role := _ROLES.get(normalize("NFKC", _text("role", value)).strip().lower() if _is_given(value) else ""):
        return role
    reason = _("%(value).40r is no role. Write user, assistant, system or tool, and put a name in “speaker”.")
    raise Invalid("role", reason % {"value": value})


def _decoded(field: str, value: object) -> object:
    """A cell holds an object or a list as JSON text."""
    if isinstance(value, str):
        try:
            value = json.loads(value)
        except (ValueError, RecursionError):
            reason = _("Can't read %(value).40r. Write it as JSON, with double quotes.")
            raise Invalid(field, reason % {"value": value}) from None
    return {name: _value(each) for name, each in value.items()} if isinstance(value, dict) else value


def _first_reading(line: Json, said: Said) -> Said | None:
    """Returns the line as the first release read it, or None if that is the same.

    The messages that it stored or erased are known by that reading. It knew fewer spellings of a field's name, and took
    any long number for Unix time.
    """
    fields = {name.strip().lower(): value for name, value in line.items()}
    written = next((fields[name] for name in ("at", "timestamp", "created_at") if name in fields), None)
    text, at = "" if written is None else str(written).strip(), said.at
    if _UNIX_TIME.fullmatch(text):
        at = datetime.fromtimestamp(float(text) / (1000 if float(text) > 1e11 else 1), UTC)
    elif at and _UNREAD_OFFSET.search(text):
        at = at.replace(tzinfo=UTC)
    first = replace(said, at=at if text else None, data_source=said.data_source if "data_source" in fields else "")
    return None if first == said and str(first.at) == str(said.at) else first


reader = ChatReader(_claims, _parse)
