"""The readers of chats share this code. Each only says which JSON objects are its own, and what was said in one."""

import mimetypes
import re
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import islice
from typing import Any

from django.utils.translation import gettext as _

from memory.core.errors import Invalid
from memory.transfer.uploads.json_values import Value, read_values
from memory.transfer.uploads.parts import MARKDOWN_SUFFIXES, Part
from memory.transfer.uploads.records import Item, Position, Problem, Record

Json = Mapping[str, Any]

JSON_SUFFIXES = (".json", ".jsonl", ".ndjson")
# How far into a file to look for a record that tells its format.
SAMPLED_RECORDS = 50
_MEDIA = ("image", "audio", "video")
# Not every system's table of types has these.
_IMAGE_SUFFIXES = (".webp", ".heic", ".avif")


@dataclass(frozen=True)
class ChatReader:
    claims: Callable[[Json], bool]
    parse: Callable[[Json, str], Iterable[Item]]

    def select(self, parts: Sequence[Part]) -> list[Part]:
        """Files that are named like a recognised one are selected too, so that a damaged one is reported."""
        candidates = [part for part in parts if not part.zipped or part.suffix in JSON_SUFFIXES]
        found: set[str] = set()
        for part in candidates:
            if _family(part) not in found and self._recognises(part):
                found.add(_family(part))
        return [part for part in candidates if _family(part) in found]

    def read(self, part: Part, start: Position) -> Iterator[Record]:
        for value in read_values(part, start):
            yield Record([] if value.blank else self._items(value), value.end)

    def _recognises(self, part: Part) -> bool:
        if b"{" not in part.head():
            return False
        for value in islice(read_values(part, Position()), SAMPLED_RECORDS):
            if isinstance(value.data, dict) and self.claims(value.data):
                return True
            if value.fault and part.suffix in MARKDOWN_SUFFIXES:
                break  # A note that quotes a transcript is still a note.
        return False

    def _items(self, value: Value) -> list[Item]:
        if not isinstance(value.data, dict):
            return [Problem(value.place, value.fault or _("Not a JSON object."))]
        try:
            return list(self.parse(value.data, value.place))
        except Invalid as error:
            return [Problem(value.place, error.message)]


def _family(part: Part) -> str:
    """Exports number their files (conversations-001.json) and come with other JSON. Logs have any name."""
    return re.sub(r"\d+", "", part.name) if part.suffix == ".json" else part.suffix


def as_object(value: object) -> Json:
    return value if isinstance(value, dict) else {}


def as_list(value: object) -> list[Any]:
    return value if isinstance(value, list) else []


def as_text(value: object) -> str:
    return value if isinstance(value, str) else ""


def text_blocks(content: object) -> list[str]:
    """Returns the visible text of Anthropic's content blocks, without thinking, tool calls, results or images."""
    return [as_text(block.get("text")) for block in map(as_object, as_list(content)) if block.get("type") == "text"]


def join_texts(texts: Iterable[str]) -> str:
    return "\n\n".join(text.strip() for text in texts if text.strip())


def branch(nodes: Mapping[str, Json], leaf: str, parent_key: str) -> list[Json]:
    """Returns the nodes from the root of a conversation's tree down to `leaf`."""
    path: dict[str, Json] = {}
    while leaf in nodes and leaf not in path:
        path[leaf] = nodes[leaf]
        leaf = as_text(nodes[leaf].get(parent_key))
    return list(reversed(path.values()))


def message_place(place: str, number: int) -> str:
    return _("%(place)s, message %(number)s") % {"place": place, "number": number}


def kinds_of_files(files: Iterable[Json]) -> list[str]:
    """An image, a recording or a file leaves only a word for what it was, as in a live round."""
    return [_kind_of_file(file) for file in files]


def kinds_of_blocks(content: object) -> list[str]:
    """Returns the kind of each attachment among Anthropic's content blocks."""
    kinds = (as_text(as_object(block).get("type")) for block in as_list(content))
    return [kind for kind in kinds if kind in (*_MEDIA, "document")]


def _kind_of_file(file: Json) -> str:
    name = as_text(file.get("file_name") or file.get("name")).lower()
    declared = as_text(file.get("mime_type") or file.get("mimeType") or file.get("file_kind"))
    kind = (declared or mimetypes.types_map.get(name[name.rfind(".") :], "")).partition("/")[0]
    return kind if kind in _MEDIA else "image" if name.endswith(_IMAGE_SUFFIXES) else "file"
