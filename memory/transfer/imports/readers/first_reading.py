"""How the first release read a transcript's line. Messages that it stored or erased are known by that reading."""

import re
from dataclasses import replace
from datetime import UTC, datetime

from memory.transfer.imports.readers.chats import Json
from memory.transfer.uploads.records import Said

_UNIX_TIME = re.compile(r"\d{9,13}(?:\.\d+)?")
_UNREAD_OFFSET = re.compile(r"(?:GMT|UTC) +[+-]\d")


def first_reading(line: Json, said: Said) -> Said | None:
    """None where it is the same. It knew fewer spellings of a field's name, and took any long number for Unix time."""
    fields = {name.strip().lower(): value for name, value in line.items()}
    written = next((fields[name] for name in ("at", "timestamp", "created_at") if name in fields), None)
    text, at = "" if written is None else str(written).strip(), said.at
    if _UNIX_TIME.fullmatch(text):
        at = datetime.fromtimestamp(float(text) / (1000 if float(text) > 1e11 else 1), UTC)
    elif at and _UNREAD_OFFSET.search(text):
        at = at.replace(tzinfo=UTC)
    first = replace(said, at=at if text else None, data_source=said.data_source if "data_source" in fields else "")
    return None if first == said and str(first.at) == str(said.at) else first
