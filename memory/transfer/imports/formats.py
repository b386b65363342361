"""This module lists the formats that can be imported.

To add one, write a module in `readers/` and give it a row in `FORMATS`. Its `select` picks its files from an upload,
its `read` yields records from a position, and its `write` stores a batch; `writers.py` has one for messages and one for
notes. Uploads, zips, batching, resuming and progress then work for it.
"""

import codecs
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass

from django.utils.translation import gettext_lazy as _
from django_stubs_ext import StrOrPromise

from memory.core.errors import Invalid
from memory.identity.access import Actor
from memory.transfer.imports.daybook import importer
from memory.transfer.imports.readers import chatgpt, claude, claude_code, markdown, transcript
from memory.transfer.imports.readers.chats import JSON_SUFFIXES
from memory.transfer.imports.writers import write_messages, write_notes
from memory.transfer.uploads.json_values import read_values
from memory.transfer.uploads.models import Import
from memory.transfer.uploads.parts import DAMAGE, Part, damaged
from memory.transfer.uploads.records import Item, Outcome, Position, Record


@dataclass(frozen=True)
class Format:
    label: StrOrPromise
    select: Callable[[Sequence[Part]], list[Part]]  # It returns no files for an upload in another format.
    read: Callable[[Part, Position], Iterator[Record]]
    write: Callable[[Actor, Import, Sequence[Item]], Outcome]  # It runs inside a transaction.
    personal_only: bool = False


def _transcripts(parts: Sequence[Part]) -> list[Part]:
    """A vault may have a transcript among its attachments, and a zip of transcripts may have a README."""
    found = transcript.reader.select(parts)
    return found if not parts or not parts[0].zipped or len(found) >= len(markdown.select(parts)) else []


# The first format that finds its files wins. An export also holds its user's attachments, so exports come first.
FORMATS = {
    "daybook": Format(_("Daybook export"), importer.select, importer.read, importer.write, personal_only=True),
    "chatgpt": Format(_("ChatGPT export"), chatgpt.reader.select, chatgpt.reader.read, write_messages),
    "claude": Format(_("Claude export"), claude.reader.select, claude.reader.read, write_messages),
    "claude-code": Format(
        _("Claude Code sessions"), claude_code.reader.select, claude_code.reader.read, write_messages
    ),
    "transcript": Format(_("Transcript"), _transcripts, transcript.reader.read, write_messages),
    "markdown": Format(_("Markdown"), markdown.select, markdown.read, write_notes),
}


def recognise(parts: Sequence[Part], name: str) -> tuple[str, list[Part]]:
    """Returns the upload's format, and the files to read."""
    try:
        for kind, candidate in FORMATS.items():
            if found := candidate.select(parts):
                return kind, found
        raise Invalid("file", _why_not(parts, name), code="unknown_format")
    except DAMAGE:
        raise damaged() from None


def _why_not(parts: Sequence[Part], name: str) -> StrOrPromise:
    if any(map(claude.is_manifest, parts)):
        return _(
            "This is the manifest of a Claude export, which only lists its downloads. Open it, download "
            "conversations-000.zip from its link, and upload that zip, then conversations-001.zip and any others."
        )
    if claude.is_without_conversations(name):
        return _("This part of a Claude export holds no conversations. Upload conversations-000.zip.")
    if any(part.zipped and part.suffix == ".zip" for part in parts):
        return _("This zip holds other zips. Unzip it, and import the one with the conversations.")
    head = parts[0].head() if len(parts) == 1 else b"?"
    if b"".join(head.split()) in (b"", b"[]"):
        return _("The file is empty.")
    if head.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        return _("The file is UTF-16. Save it as UTF-8.")
    if head.startswith(b"\x1f\x8b"):
        return _("The file is compressed with gzip. Unpack it, or use zip.")
    is_named_json = len(parts) == 1 and parts[0].suffix in JSON_SUFFIXES and b"{" in head
    if is_named_json or head.lstrip().startswith((b"[{", b'{"', b"[\n", b"[\r")):
        first = next(read_values(parts[0], Position()), None)
        if first and first.fault:
            return f"{first.place}: {first.fault}"
    return _(
        "Not a format that Daybook imports. It takes a ChatGPT or Claude export, Claude Code sessions, Markdown, or a "
        "transcript in UTF-8 with a JSON object on each line that has “conversation” and “content”; zipped or not."
    )
