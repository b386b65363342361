"""Claude Code's session logs have one event a line, and few of those are something that the user or Claude said."""

import re
from collections.abc import Iterator
from pathlib import PureWindowsPath

from memory.transfer.imports.readers.chats import (
    ChatReader,
    Json,
    as_object,
    as_text,
    join_texts,
    kinds_of_blocks,
    text_blocks,
)
from memory.transfer.imports.readers.times import read_export_time
from memory.transfer.uploads.records import Said

DATA_SOURCE = "claude-code"

# These flags mark subagents' work, injected instructions, summaries of earlier turns and error notices.
_NOT_SAID = ("isSidechain", "isMeta", "isCompactSummary", "isApiErrorMessage")
# Claude Code itself writes these into the user's turn. A tag that is never closed runs to the end.
_INJECTED = re.compile(
    r"<(system-reminder|task-notification|user-prompt-submit-hook|(?:local-command|command|bash|ide)[-_][a-z_]+)>"
    r".*?(?:</\1>|\Z)|^\[Request interrupted by user[^\]]*\]",
    re.DOTALL,
)
_COMMAND_ARGUMENTS = re.compile(r"<command-args>([^<]+)</command-args>")
_COMMAND_NAME = re.compile(r"<command-name>([^<]+)</command-name>")


def _claims(event: Json) -> bool:
    return "sessionId" in event and "type" in event


def _parse(event: Json, place: str) -> Iterator[Said]:
    role, message = event.get("type"), as_object(event.get("message"))
    if role not in ("user", "assistant") or any(map(event.get, _NOT_SAID)) or message.get("model") == "<synthetic>":
        return
    texts = [as_text(message.get("content")), *text_blocks(message.get("content"))]
    text, attached = (
        join_texts(map(_typed, texts) if role == "user" else texts),
        kinds_of_blocks(message.get("content")),
    )
    if text or attached:
        fields = {"role": role, "content": text, "id": as_text(event.get("uuid"))}
        folder = PureWindowsPath(as_text(event.get("cwd"))).name  # It splits at either kind of slash.
        at = read_export_time(event.get("timestamp"))
        yield Said(place, as_text(event.get("sessionId")), fields, at, folder, DATA_SOURCE, attached)


def _typed(text: str) -> str:
    if (name := _COMMAND_NAME.search(text)) and (arguments := _COMMAND_ARGUMENTS.search(text)):
        return f"{name[1]} {arguments[1]}"
    return _INJECTED.sub("", text)


reader = ChatReader(_claims, _parse)
