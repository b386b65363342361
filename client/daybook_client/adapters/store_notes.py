"""How an item of a LangGraph store is written as a note."""

import hashlib
import json
import re
from collections.abc import Mapping
from typing import Any
from urllib.parse import unquote

from daybook_client.adapters.folders import SUFFIX, escape
from daybook_client.errors import DaybookError
from daybook_client.shapes import Metadata, Note

Namespace = tuple[str, ...]

_NAME_BYTES = 100
_BLOCK = re.compile(r"^(`{3,})json\s*\n(.*)\n\1\s*$", re.DOTALL | re.MULTILINE)
_WRITTEN_OUT = {r"\n": "\n", r"\t": "\t"}
# Harder to read and to search, but a mask that the server puts in a string takes such an escape whole.
MASKABLE = _WRITTEN_OUT | {r"\"": r"\u0022", r"\\": r"\u005c"}
_MASK = r"\[masked \w+\]"
_STRING_OR_MASK = re.compile(rf'"(?:[^"\\]|\\.)*"|-?({_MASK})')


def folder_of(namespace: Namespace) -> str:
    return "".join(f"{_name(label)}/" for label in namespace)


def path_of(namespace: Namespace, key: str) -> str:
    return folder_of(namespace) + _name(key) + SUFFIX


def scope(folder: str, prefix: Namespace) -> dict[str, str]:
    """Search filters by equal metadata, so an item carries one of these for each start of its namespace."""
    return {f"scope_{len(prefix)}": _digest(json.dumps([folder, *prefix]))}


def metadata_of(folder: str, namespace: Namespace, key: str, *, indexed: bool) -> Metadata:
    metadata = {"namespace": json.dumps(namespace, ensure_ascii=False), "key": json.dumps(key, ensure_ascii=False)}
    if indexed:
        for depth in range(len(namespace) + 1):
            metadata |= scope(folder, namespace[:depth])
    return metadata


def address_of(path: str, metadata: Metadata) -> tuple[Namespace, str] | None:
    """None for any other note in the folder, and for an item that was moved from its place."""
    try:
        namespace, key = tuple(json.loads(str(metadata["namespace"]))), json.loads(str(metadata["key"]))
        if re.search(_MASK, f"{namespace}{key}"):  # The server masks metadata, but not the path.
            *labels, key = (unquote(name) if name != "%" else "" for name in path.removesuffix(SUFFIX).split("/"))
            namespace = tuple(labels)
        return (namespace, key) if path_of(namespace, key) == path else None
    except (KeyError, TypeError, ValueError):
        return None


def body_of(value: Mapping[str, Any], *, escapes: Mapping[str, str] = _WRITTEN_OUT) -> str:
    """In a code block, where nothing is a tag or a link. Line breaks are written out, so that they part words."""
    text = json.dumps(dict(value), ensure_ascii=False, indent=2)
    text = re.sub(r"\\.", lambda found: escapes.get(found[0], found[0]), text)
    fence = "`" * (1 + max(map(len, re.findall("`{2,}", text)), default=2))
    return f"{fence}json\n{text}\n{fence}\n"


def read_value(body: str) -> dict[str, Any] | None:
    """A number that the server masked comes back as the mask's text."""
    block = _BLOCK.search(body)
    text = _STRING_OR_MASK.sub(lambda found: f'"{found[1]}"' if found[1] else found[0], block[2] if block else "")
    try:
        value = json.loads(text, strict=False)
    except ValueError:
        return None
    return value if isinstance(value, dict) else None


def value_of(note: Note) -> dict[str, Any]:
    if (value := read_value(note["body"])) is None:
        message = f"The note {note['path']} no longer holds a JSON object. Mend it, or restore an earlier version."
        raise DaybookError(message, code="unreadable_item")
    return value


def _name(name: str) -> str:
    """No escaped name is "%" or holds "%~", so an empty or a shortened one meets no other."""
    escaped = escape(name).encode()
    if len(escaped) <= _NAME_BYTES:
        return escaped.decode() or "%"
    return f"{escaped[: _NAME_BYTES // 2].decode(errors='ignore')}%~{_digest(name)}"


def _digest(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()[:32]
