"""Reads the arguments of a tool call without their JSON escapes, which hide a query's line breaks and names."""

import json
from collections.abc import Iterator
from typing import Any

from memory.conversations.messages import ToolCall

# Longer arguments aren't decoded, because this runs on the write path.
LONGEST_DECODED = 100_000


def argument_values(call: ToolCall) -> list[tuple[str, str]]:
    """Returns each value with its key. Arguments that aren't JSON are one value with no key."""
    arguments = call["arguments"]
    if len(arguments) <= LONGEST_DECODED:
        try:
            values = list(_leaves("", json.loads(arguments, parse_int=str, parse_float=str)))
        except (ValueError, RecursionError):
            pass
        else:
            return [(_storable(key), _storable(value)) for key, value in values]
    return [("", arguments)]


def argument_text(call: ToolCall) -> str:
    """Each value is a code block, so that a query in one doesn't run on into the next."""
    return "\n".join(f"{key}\n```\n{value.replace('```', '')}\n```" for key, value in argument_values(call))


def _leaves(key: str, value: Any) -> Iterator[tuple[str, str]]:
    if isinstance(value, dict):
        for inner_key, inner in value.items():
            yield from _leaves(inner_key, inner)
    elif isinstance(value, list):
        for inner in value:
            yield from _leaves(key, inner)
    else:
        yield key, value if isinstance(value, str) else json.dumps(value)


def _storable(text: str) -> str:
    """An escape can stand for NUL or half a surrogate pair, and PostgreSQL stores neither."""
    return text.replace("\0", " ").encode(errors="replace").decode()
