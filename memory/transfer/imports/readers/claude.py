"""In Claude's export each conversation is a list of messages, which newer exports link into a tree."""

import math
import re
from collections import Counter
from collections.abc import Iterator

from django.utils.translation import gettext as _

from memory.core.errors import Invalid
from memory.transfer.imports.readers.chats import (
    ChatReader,
    Json,
    as_list,
    as_object,
    as_text,
    branch,
    join_texts,
    kinds_of_blocks,
    kinds_of_files,
    message_place,
    text_blocks,
)
from memory.transfer.imports.readers.times import read_export_time
from memory.transfer.uploads.parts import Part
from memory.transfer.uploads.records import Said

DATA_SOURCE = "claude"

_ROLES = {"human": "user", "assistant": "assistant"}
_MANIFEST = re.compile(r"(?:.*/)?manifest-.*\.json", re.IGNORECASE)
_OTHER_ZIP = re.compile(r"(?:light_metadata|projects|memories|design_chats|feedback|frames|claude_code_cloud)-\d{3}\b")


def is_manifest(part: Part) -> bool:
    """An export starts as a list of links to zips, one or more for each kind of data."""
    if _MANIFEST.fullmatch(part.name):
        return True
    is_json = not part.zipped or part.suffix == ".json"
    return is_json and b'"data_files"' in (head := part.head()) and b'"export_url"' in head


def is_without_conversations(name: str) -> bool:
    return bool(_OTHER_ZIP.match(name))


def _claims(conversation: Json) -> bool:
    return "chat_messages" in conversation


def _parse(conversation: Json, place: str) -> Iterator[Said]:
    if not isinstance(conversation.get("chat_messages"), list):
        raise Invalid("chat_messages", _("This field is required."))
    if not (key := as_text(conversation.get("uuid"))):
        raise Invalid("uuid", _("This field is required."))
    at = read_export_time(conversation.get("created_at"))
    for number, message in enumerate(_current_branch(conversation), start=1):
        at = read_export_time(message.get("created_at")) or at
        # Where there are blocks, `text` also holds the model's thinking and a placeholder for each tool call.
        text = join_texts(text_blocks(message["content"]) if message.get("content") else [as_text(message.get("text"))])
        attached = _attached(message)
        if (text or attached) and (role := _ROLES.get(as_text(message.get("sender")))):
            fields = {"role": role, "content": text, "id": as_text(message.get("uuid"))}
            title = as_text(conversation.get("name"))
            yield Said(message_place(place, number), key, fields, at, title, DATA_SOURCE, attached)


def _attached(message: Json) -> list[str]:
    """One file may be in several of these lists, and be a block too."""
    kinds = Counter(kinds_of_blocks(message.get("content")))
    named: set[str] = set()
    listed = Counter[str]()
    for name in ("attachments", "files", "files_v2"):
        files = [as_object(file) for file in as_list(message.get(name))]
        listed.update(kinds_of_files(file for file in files if as_text(file.get("file_name")) not in named))
        named |= {as_text(file.get("file_name")) for file in files}
    return list((kinds | listed).elements())


def _current_branch(conversation: Json) -> list[Json]:
    messages = _in_order([as_object(message) for message in conversation["chat_messages"]])
    nodes = {as_text(message.get("uuid")): message for message in messages}
    parents = {as_text(message.get("parent_message_uuid")) for message in messages}
    # Of a conversation begun before parents were recorded, no branch can be told.
    if "" in parents or parents.isdisjoint(nodes):
        return messages
    latest = next((key for key in reversed(nodes) if key not in parents), "")
    leaf = as_text(conversation.get("current_leaf_message_uuid"))
    return branch(nodes, leaf if leaf in nodes else latest, "parent_message_uuid")


def _in_order(messages: list[Json]) -> list[Json]:
    """The list may be shuffled, and a question and its answer may share one time."""

    def order(message: Json) -> tuple[float, bool]:
        at = read_export_time(message.get("created_at"))
        return at.timestamp() if at else math.inf, message.get("sender") != "human"

    if all(isinstance(message.get("index"), int) for message in messages):
        return sorted(messages, key=lambda message: message["index"])
    times = [order(message)[0] for message in messages]
    # Where times are missing, or whole exchanges share one, the list's own order is all there is to go by.
    if math.inf in times or len(set(times)) * 2 < len(times):
        return messages
    return sorted(messages, key=order)


reader = ChatReader(_claims, _parse)
