"""This module converts between items of OpenAI's Responses API and the messages of a round."""

import re
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from django.utils.translation import gettext as _

from memory.conversations.messages import NewMessage, masked_field, normalise
from memory.core.errors import Invalid
from memory.core.validators import check_storable

Item = dict[str, Any]

MAX_DEPTH = 64

# An image or encrypted reasoning. Enough of it looks like a key somewhere by chance, and a mask would break it.
_ENCODED = re.compile(r"(?:data:[\w/.+-]{1,100};base64,)?[\w+/=-]{512,}+", re.ASCII)
# A round holds at least one message.
_NOTHING_SAID = NewMessage("system", "[no message]")


def checked(place: str, value: Any, *, key: str = "", depth: int = 0) -> Any:
    """Returns an item, or a part of one, with its secrets masked."""
    if depth > MAX_DEPTH:
        raise Invalid(place, _("Nested deeper than the limit of %(limit)s levels.") % {"limit": MAX_DEPTH})
    if isinstance(value, Mapping):
        return {
            check_storable(place, name): checked(place, part, key=name, depth=depth + 1) for name, part in value.items()
        }
    if isinstance(value, list):
        return [checked(place, part, key=key, depth=depth + 1) for part in value]
    if isinstance(value, str) and not _ENCODED.fullmatch(value):
        return masked_field(key, check_storable(place, value))
    return value


def into_rounds(items: Sequence[Item], *, most: int) -> Iterator[list[Item]]:
    """A user's turn starts a round."""
    round_: list[Item] = []
    for item in items:
        is_new_turn = item.get("role") == "user" and round_ and round_[-1].get("role") in (None, "assistant", "tool")
        if is_new_turn or len(round_) == most:
            yield round_
            round_ = []
        round_.append(item)
    if round_:
        yield round_


def as_messages(items: Sequence[Item]) -> list[NewMessage]:
    return [message for item in items for message in _said_in(item)] or [_NOTHING_SAID]


def as_items(messages: Sequence[NewMessage]) -> list[Item]:
    items: list[Item] = []
    for message in messages:
        if message.role == "tool":
            items.append({"type": "function_call_output", "call_id": message.tool_call_id, "output": message.content})
        elif message.content or not message.tool_calls:
            items.append({"role": message.role, "content": message.content})
        items += [
            {"type": "function_call", "call_id": call["id"], "name": call["name"], "arguments": call["arguments"]}
            for call in message.tool_calls
        ]
    return items


def _said_in(item: Item) -> list[NewMessage]:
    """The API gains kinds of item with each release. One that isn't understood is kept, and says nothing."""
    fields = {name: value for name, value in item.items() if name not in ("id", "metadata")}
    try:
        return normalise(fields | {"type": "message"} if "role" in item else fields, place="items.")
    except Invalid:
        return []
