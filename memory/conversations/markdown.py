"""This module writes a round as a Markdown note: the question, the calls that answered it, and the answer."""

import json
import re
from collections.abc import Iterator, Sequence
from contextlib import suppress

from django.utils.text import Truncator
from django.utils.translation import gettext as _

from memory.conversations.messages import ToolCall
from memory.conversations.models import Message

TITLE_LENGTH = 80


def title_of(messages: Sequence[Message]) -> str:
    question = next((message.content for message in messages if message.role == Message.Role.USER), "")
    line = re.sub(r"[\s\x00-\x1f\x7f]+", " ", question[:1000]).strip()
    return Truncator(line).chars(TITLE_LENGTH) or _("Saved round")


def as_markdown(messages: Sequence[Message]) -> str:
    return "\n\n".join(_paragraphs(messages)) + "\n"


def _paragraphs(messages: Sequence[Message]) -> Iterator[str]:
    headings: dict[str, str] = {Message.Role.USER: _("Question"), Message.Role.ASSISTANT: _("Answer")}
    last_role = ""
    for message in (message for message in messages if message.role in headings):
        if message.role != last_role:
            yield f"## {headings[message.role]}"
        last_role = message.role
        if message.content:
            yield message.content
        for call in message.tool_calls:
            yield f"{call['name']}:\n\n{_fenced(_readable_arguments(call))}"


def _readable_arguments(call: ToolCall) -> str:
    """A lone text argument, such as a query, is shown bare so that it can be copied."""
    with suppress(ValueError, RecursionError):
        arguments = json.loads(call["arguments"])
        if (
            isinstance(arguments, dict)
            and len(arguments) == 1
            and isinstance(only := next(iter(arguments.values())), str)
        ):
            return only
    return call["arguments"]


def _fenced(code: str) -> str:
    fence = "`" * max([3, *(len(run) + 1 for run in re.findall("`+", code))])
    return f"{fence}\n{code}\n{fence}"
