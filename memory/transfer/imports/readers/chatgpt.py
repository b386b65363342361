"""In ChatGPT's export each conversation is a tree, of which the user sees the branch that ends at `current_node`."""

import re
from collections import Counter
from collections.abc import Iterator, Mapping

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
    kinds_of_files,
    message_place,
)
from memory.transfer.imports.readers.times import read_export_time
from memory.transfer.uploads.records import Said

DATA_SOURCE = "chatgpt"

# ChatGPT draws citations, links and cards in place of marks: once 【3†source】, now between private-use characters.
_NAMED_MARK = re.compile(r'\ue200(?:(?:product_)?entity\ue202\["[^"\ue200]*", ?"|url\ue202)([^"\ue200-\ue202]*+)')
_MARK = re.compile(r"【[\d:]+†[^【】]*】|\ue200[^\ue200\ue201]*\ue201|[\ue203-\ue206]")
_POINTERS = {
    "image_asset_pointer": "image",
    "audio_asset_pointer": "audio",
    "real_time_user_audio_video_asset_pointer": "audio",
    "video_container_asset_pointer": "video",
}
_LOOKING = re.compile("file_search|myfiles_browser|browser|web|computer|container|api_tool")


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
        if not _is_visible(message):
            continue
        text, attached = _text(message), _attached(message)
        if role == "tool" and _draws(message):
            role, text = "assistant", ""
        if role in ("user", "assistant") and (text or attached):
            content = _without_marks(text) if role == "assistant" else text
            fields = {"role": role, "content": content or text, "id": as_text(message.get("id"))}
            title = as_text(conversation.get("title"))
            yield Said(message_place(place, number), key, fields, at, title, DATA_SOURCE, attached)


def _latest_leaf(nodes: Mapping[str, Json]) -> str:
    def written(key: str) -> float:
        at = read_export_time(as_object(nodes[key].get("message")).get("create_time"))
        return at.timestamp() if at else 0

    parents = {as_text(node.get("parent")) for node in nodes.values()}
    return max((key for key in reversed(list(nodes)) if key not in parents), key=written, default="")


def _is_visible(message: Json) -> bool:
    kind = as_object(message.get("content")).get("content_type")
    is_tool_call = message.get("recipient") not in (None, "all")
    is_hidden = as_object(message.get("metadata")).get("is_visually_hidden_from_conversation")
    return not is_tool_call and not is_hidden and kind in (None, "text", "multimodal_text")


def _parts(message: Json) -> list[object]:
    return as_list(as_object(message.get("content")).get("parts"))


def _text(message: Json) -> str:
    """A spoken turn is an object with its transcription in `text`."""
    return join_texts(as_text(part) or as_text(as_object(part).get("text")) for part in _parts(message))


def _attached(message: Json) -> list[str]:
    """An uploaded image is both a part and an attachment. A recording that was transcribed has its words."""
    kinds = [_POINTERS.get(as_text(as_object(part).get("content_type"))) for part in _parts(message)]
    is_transcribed = bool(_text(message))
    shown = [kind for kind in kinds if kind and not (kind == "audio" and is_transcribed)]
    files = kinds_of_files(map(as_object, as_list(as_object(message.get("metadata")).get("attachments"))))
    return shown + list((Counter(files) - Counter(shown)).elements())


def _draws(message: Json) -> bool:
    """A picture that ChatGPT made is a tool's result, as are the pages and screens that it only looked at."""
    return "image" in _attached(message) and not _LOOKING.match(as_text(as_object(message.get("author")).get("name")))


def _without_marks(text: str) -> str:
    return _MARK.sub("", _NAMED_MARK.sub("\\1\ue200", text)).strip()


reader = ChatReader(_claims, _parse)
