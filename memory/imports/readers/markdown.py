"""A Markdown file, or a zipped vault of them."""

import re
from collections.abc import Iterator, Sequence

from django.conf import settings
from django.utils.translation import gettext as _

from memory.imports.parts import MARKDOWN_SUFFIXES, Part
from memory.imports.records import Document, Position, Problem, Record

_FRONT_MATTER_OR_HEADING = re.compile(rb"\s*(?:---\r?\n|#{1,6} \S)")


def select(parts: Sequence[Part]) -> list[Part]:
    return [part for part in parts if (_is_vault_note(part) if part.zipped else _is_markdown(part))]


def read(part: Part, start: Position) -> Iterator[Record]:
    if start.number:
        return
    end = Position(part.size, 1)
    if part.size > (limit := settings.DAYBOOK_MAX_TEXT_BYTES):
        reason = _("Larger than the limit of %(limit)s bytes.") % {"limit": f"{limit:,}"}
        yield Record([Problem(part.name, reason)], end)
    else:
        path = part.name if part.suffix in MARKDOWN_SUFFIXES else part.name.removesuffix(".txt") + ".md"
        yield Record([Document(path, part.open().read(part.size))], end)


def _is_markdown(part: Part) -> bool:
    head = part.head()
    unnamed = part.suffix in ("", ".txt")
    return b"\0" not in head and (
        part.suffix in MARKDOWN_SUFFIXES or (unnamed and bool(_FRONT_MATTER_OR_HEADING.match(head)))
    )


def _is_vault_note(part: Part) -> bool:
    hidden = any(name.startswith(".") and name != ".." for name in part.name.split("/"))
    return part.suffix in MARKDOWN_SUFFIXES and not hidden
