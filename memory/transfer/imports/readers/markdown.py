"""This reader takes a Markdown file, or a zipped vault of them."""

import re
from collections.abc import Iterator, Sequence

from django.utils.translation import gettext as _

from memory.core.errors import TooLarge
from memory.transfer.uploads.parts import MARKDOWN_SUFFIXES, Part
from memory.transfer.uploads.records import Document, Item, Position, Problem, Record
from memory.transfer.vaults.files import check_size, is_vault_file

_FRONT_MATTER_OR_HEADING = re.compile(rb"\s*(?:---\r?\n|#{1,6} \S)")


def select(parts: Sequence[Part]) -> list[Part]:
    return [part for part in parts if (is_vault_file(_path(part)) if part.zipped else _is_markdown(part))]


def read(part: Part, start: Position) -> Iterator[Record]:
    if not start.number:
        items = [_document(part)]
        if part.name_is_guessed:
            reason = _("The zip doesn't hold this name in UTF-8, so it may be garbled. Rename the note if it is.")
            items.append(Problem(part.name, reason))
        yield Record(items, Position(part.size, 1))


def _document(part: Part) -> Item:
    try:
        check_size(_path(part), part.size)
    except TooLarge as error:
        return Problem(part.name, error.message)
    return Document(_path(part), part.open().read(part.size))


def _path(part: Part) -> str:
    if part.suffix == ".markdown" or (not part.zipped and part.suffix != ".md"):
        return part.name[: len(part.name) - len(part.suffix)] + ".md"
    return part.name


def _is_markdown(part: Part) -> bool:
    """Any text is valid Markdown, so it takes the name, or a start that nothing else has, to tell it from a mistake."""
    head = part.head()
    looks_like_it = part.suffix in ("", ".txt") and _FRONT_MATTER_OR_HEADING.match(head)
    return b"\0" not in head and bool(part.suffix in MARKDOWN_SUFFIXES or looks_like_it)
