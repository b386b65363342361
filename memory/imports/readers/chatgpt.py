"""ChatGPT's data export: each conversation is a tree, of which the user sees the branch that ends at `current_node`."""

import re
from collections.abc import Iterator, Mapping

from django.utils.translation import gettext as _

from memory.errors import Invalid
from memory.imports.readers.chats import (
    ChatReader,
    Json,
    as_list,
    as_object,
    as_text,
    branch,
    join_texts,
    message_place,
)
from memory.imports.readers.times import read_export_time
from memory.imports.records import Said

DATA_SOURCE = "chatgpt"

# ChatGPT draws citations, links and cards in place of marks: once 【3†source】, now between private-use characters.
_NAMED_MARK = re.compile(r'\ue200(?:(?:product_)?entity\ue202\["[^"\ue200]*", ?"|url\ue202)([^"\ue200-\ue202]*+)')
_MARK = re.compile(r"【[\d:]+†[^【】]*】|\ue200[^\ue200\ue201]*\ue201|[\ue203-\ue206]")


def _claims(conversation: Json) -> bool:
    return "mapping" in conversation and any(key in conversation for key in ("current_node", "create_time", "title"))


def _parse(conversation: Json, place: str) -> Iterator[Said]:
    if not isinstance(conversation.get("mapping"), dict):
        raise Invalid("mapping", _("This field is required."))
    nodes = {key: as_object(node) for key, node in conversation["mapping"].items()}
    leaf = as_text(conversation.get("current_node"))
    at = read_export_time(conversation.get("create_time"))
    key = as_text(conversation.get("conversation_id") or conversation.get("id")) or f"{min(nodes, default=None)} {at}"
    for number, node in enumerate(branch(nodes, leaf if leaf in nodes else _latest_leaf(nodes), "parent"), start=1):
        message = as_object(node.get("message"))
        role = as_object(message.get("author")).get("role")
        at = read_export_time(message.get("create_time")) or at
        if role in ("user", "assistant") and (text := _visible_text(message)):
            content = _without_marks(text) if role == "assistant" else text
            fields = {"role": role, "content": content or text, "id": as_text(message.get("id"))}
            yield Said(message_place(place, number), key, fields, at, as_text(conversation.get("title")), DATA_SOURCE)


def _latest_leaf(nodes: Mapping[str, Json]) -> str:
    def written(key: str) -> float:
        at = read_export_time(as_object(nodes[key].get("message")).get("create_time"))
        return at.timestamp() if at else 0

    parents = {as_text(node.get("parent")) for node in nodes.values()}
    return max((key for key in reversed(list(nodes)) if key not in parents), key=written, default="")


def _visible_text(message: Json) -> str:
    content = as_object(message.get("content"))
    is_tool_call = message.get("recipient") not in (None, "all")
    is_hidden = as_object(message.get("metadata")).get("is_visually_hidden_from_conversation")
    if is_tool_call or is_hidden or content.get("content_type") not in (None, "text", "multimodal_text"):
        return ""
    # A spoken turn is an object with its transcription in `text`; an image has none.
    return join_texts(as_text(part) or as_text(as_object(part).get("text")) for part in as_list(content.get("parts")))


def _without_marks(text: str) -> str:
    return _MARK.sub("", _NAMED_MARK.sub("\\1\ue200", text)).strip()


reader = ChatReader(_claims, _parse)
