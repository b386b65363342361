"""This module reads a message as the OpenAI and Anthropic SDKs produce it, checks it and masks its secrets."""

import json
import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, TypedDict

from django.conf import settings
from django.utils.translation import gettext as _

from memory.core.errors import Invalid
from memory.core.validators import NAME_LENGTH, Metadata, check_name, check_text
from memory.language.masking import mask_by_shape, masked, masked_metadata, masked_value

ROLES = {
    "user": "user",
    "assistant": "assistant",
    "system": "system",
    "developer": "system",
    "tool": "tool",
    "function": "tool",
}
_READ_KEYS = frozenset(
    {"role", "content", "speaker", "name", "id", "metadata"}
    | {"tool_calls", "function_call", "tool_call_id", "refusal", "audio"}
)
# What the SDKs and compatible servers add to a chat message. None of it is part of the conversation.
_IGNORED_KEYS = frozenset(
    {"annotations", "cache_control", "extra_content", "parsed", "phase", "prefix", "provider_specific_fields", "status"}
    | {"reasoning", "reasoning_content", "reasoning_details", "thinking_blocks"}
    | {"container", "model", "stop_details", "stop_reason", "stop_sequence", "usage"}
)
_THINKING = frozenset({"thinking", "redacted_thinking", "reasoning", "reasoning_text", "compaction", "item_reference"})
_TEXT_PARTS = {"text": "text", "input_text": "text", "output_text": "text", "refusal": "refusal"}
# A masked text, in lower case, that holds none of these was left whole by the first release too.
_MASKABLE = re.compile(r"\[masked|pass|pwd|pin|key|secret|token|@|\d{4}\W?\d{4}|[密秘令]|パス|暗証|キー|シーク|トーク")


class ToolCall(TypedDict):
    id: str
    name: str
    arguments: str


@dataclass(frozen=True)
class NewMessage:
    role: str
    content: str
    speaker: str = ""
    source_id: str = ""
    metadata: Metadata = field(default_factory=dict)
    tool_calls: list[ToolCall] = field(default_factory=list)
    tool_call_id: str = ""


def normalise(message: Any, *, place: str = "") -> list[NewMessage]:
    """Errors name their field after `place`, such as "messages.0.".

    Anthropic sends tool results inside a user's message. Each becomes a `tool` message of its own, so that it never
    passes for the user's words. An item that holds only a model's reasoning gives no message.
    """
    if not isinstance(message, Mapping):
        raise Invalid(place.rstrip(".") or "message", _("Must be an object with a role and content."))
    source_id = _name(f"{place}id", message.get("id"))
    metadata = masked_metadata(f"{place}metadata", message.get("metadata"))
    pieces = [replace(piece, **_masked_fields(piece, masked)) for piece in _unmasked(message, place)]
    check_text(f"{place}tool_calls", "".join(call["arguments"] for piece in pieces for call in piece.tool_calls))
    return [replace(piece, source_id=source_id, metadata=metadata) for piece in pieces]


def as_first_masked(messages: Sequence[Mapping[str, Any]], said: Sequence[NewMessage]) -> list[NewMessage]:
    """Masks `said`, the normalised `messages`, as the first release did. The fingerprints that it stored hash that."""
    maskable = [_is_maskable(piece) for piece in said]
    if not any(maskable):
        return list(said)
    written = (piece for message in messages for piece in _unmasked(message, ""))
    return [
        replace(piece, **_masked_fields(unmasked, mask_by_shape)) if is_maskable else piece
        for piece, unmasked, is_maskable in zip(said, written, maskable, strict=True)
    ]


def masked_field(key: str, value: str) -> str:
    """Masks one text of a JSON object, which may itself be JSON."""
    return masked_value(key, _masked_json(value, masked))


def _unmasked(message: Mapping[str, Any], place: str) -> list[NewMessage]:
    is_item = "role" not in message and message.get("type") not in (None, "message")
    return _item(message, place) if is_item else _chat_message(message, place)


def _chat_message(message: Mapping[str, Any], place: str) -> list[NewMessage]:
    _check_keys(message, place)
    if not isinstance(message.get("role"), str) or message["role"] not in ROLES:
        raise Invalid(f"{place}role", _("Must be user, assistant, system or tool."))
    if not message.keys() & {"content", "tool_calls", "function_call", "refusal", "audio"}:
        raise Invalid(f"{place}content", _("This field is required."))
    texts: list[str] = []
    calls = list(_declared_calls(message, place))
    results: list[NewMessage] = []
    for part in _parts(f"{place}content", message.get("content")):
        if part["type"].endswith("tool_use"):
            calls.append(_call(f"{place}content", part.get("id"), part.get("name"), part.get("input")))
        elif part["type"].endswith("tool_result"):
            results.append(_result(f"{place}content", part.get("tool_use_id"), part.get("content")))
        else:
            texts.append(_part_text(f"{place}content", part))
    audio = message.get("audio")
    texts.append(_string(f"{place}refusal", message.get("refusal")))
    texts.append(_string(f"{place}audio", audio.get("transcript") if isinstance(audio, Mapping) else None))
    said = NewMessage(
        role=ROLES[message["role"]],
        content=_content(f"{place}content", texts),
        speaker=_name(f"{place}speaker", message.get("speaker")) or _name(f"{place}name", message.get("name")),
        tool_calls=calls,
        tool_call_id=_call_id(f"{place}tool_call_id", message.get("tool_call_id")),
    )
    if results and not said.content and not calls:
        return results
    # A user's results answer the turn before; an assistant's answer its own calls of tools on the provider's server.
    return [said, *results] if said.role == "assistant" else [*results, said]


def _check_keys(message: Mapping[str, Any], place: str) -> None:
    """A misspelt field is refused. SDKs gain fields with each release, but dump them empty or in a typed reply."""
    if message.get("type") == "message":
        return
    for key, value in message.items():
        if key not in _READ_KEYS and key not in _IGNORED_KEYS and value not in (None, [], {}):
            raise Invalid(f"{place}{key}", _("Unknown field."))


def _item(item: Mapping[str, Any], place: str) -> list[NewMessage]:
    """Reads an item of OpenAI's Responses API that is no message."""
    kind = _name(f"{place}type", item["type"])
    if kind in _THINKING:
        return []
    if kind.endswith("_output"):
        return [_result(f"{place}output", item.get("call_id"), item.get("output"))]
    if not kind.endswith("_call"):
        raise Invalid(f"{place}type", _("Must be a message, a tool call or a tool's output."))
    arguments = next((item[key] for key in ("arguments", "input", "action", "queries", "code") if item.get(key)), None)
    call = _call(f"{place}arguments", item.get("call_id"), item.get("name") or kind.removesuffix("_call"), arguments)
    return [NewMessage("assistant", "", tool_calls=[call])]


def _parts(place: str, content: Any) -> list[Mapping[str, Any]]:
    if content is None:
        return []
    if not isinstance(content, str | list):
        raise Invalid(place, _("Must be text, a list of parts, or null."))
    listed = [content] if isinstance(content, str) else content
    parts = [{"type": "text", "text": part} if isinstance(part, str) else part for part in listed]
    if not all(map(_is_part, parts)):
        raise Invalid(place, _("Each part must be an object with a type."))
    return parts


def _is_part(part: Any) -> bool:
    return isinstance(part, Mapping) and isinstance(part.get("type"), str)


def _part_text(place: str, part: Mapping[str, Any]) -> str:
    """An image, a recording or a file leaves only a word for what it was."""
    kind = _name(place, part["type"])
    if kind in _TEXT_PARTS:
        if not isinstance(text := part.get(_TEXT_PARTS[kind]), str):
            raise Invalid(place, _("A text part must hold text."))
        return text
    return "" if kind in _THINKING else f"[{kind.removeprefix('input_').removesuffix('_url')}]"


def _declared_calls(message: Mapping[str, Any], place: str) -> Iterator[ToolCall]:
    place, declared = f"{place}tool_calls", message.get("tool_calls") or []
    if not isinstance(declared, list) or not all(isinstance(call, Mapping) for call in declared):
        raise Invalid(place, _("Must be a list of objects."))
    for call in [*declared, *([{"function": message["function_call"]}] if message.get("function_call") else [])]:
        tool = call.get("function") or call.get("custom") or call
        if not isinstance(tool, Mapping):
            raise Invalid(place, _("Each call must name its tool."))
        yield _call(place, call.get("id"), tool.get("name"), tool.get("arguments", tool.get("input")))


def _call(place: str, call_id: Any, name: Any, arguments: Any) -> ToolCall:
    if not _name(place, name):
        raise Invalid(place, _("Each call must name its tool."))
    return ToolCall(id=_call_id(place, call_id), name=name, arguments=check_text(place, _text(arguments)))


def _result(place: str, call_id: Any, output: Any) -> NewMessage:
    if isinstance(output, list) and all(map(_is_part, output)):
        texts = [_part_text(place, part) for part in output]
    else:
        texts = [_text(output)]
    return NewMessage("tool", _content(place, texts), tool_call_id=_call_id(place, call_id))


def _content(place: str, texts: list[str]) -> str:
    return check_text(place, "\n\n".join(filter(None, texts)))


def _is_maskable(piece: NewMessage) -> bool:
    texts = (piece.content, *(call["arguments"] for call in piece.tool_calls))
    return settings.DAYBOOK_MASK_SECRETS and any(_MASKABLE.search(text.lower()) for text in texts)


def _masked_fields(piece: NewMessage, mask: Callable[[str], str]) -> dict[str, Any]:
    calls = [call | {"arguments": _masked_json(call["arguments"], mask)} for call in piece.tool_calls]
    return {"content": _masked_json(piece.content, mask), "tool_calls": calls}


def _masked_json(text: str, mask: Callable[[str], str]) -> str:
    """In JSON a secret may follow an escape such as \\n, which hides where it starts."""
    text = mask(text)
    if not text.startswith(("{", "[")) or "\\n" not in text:
        return text
    # Checked text holds no NUL, so one can stand in as a boundary.
    return mask(text.replace("\\n", "\\n\0")).replace("\0", "")


def _text(value: Any) -> str:
    if value is None:
        return ""
    return value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)


def _string(place: str, value: Any) -> str:
    if not isinstance(value, str | None):
        raise Invalid(place, _("Must be text."))
    return value or ""


def _name(place: str, value: Any) -> str:
    """Ids are often numbers."""
    return check_name(place, str(value) if type(value) is int else _string(place, value), blank=True)


def _call_id(place: str, value: Any) -> str:
    """Some providers append a long signature. The start still pairs a call with its result."""
    return _name(place, value[:NAME_LENGTH] if isinstance(value, str) else value)
