"""A note's tags are those that its front matter declares, as a list or a string, and its inline #tags."""

import re
import unicodedata
from collections.abc import Iterable

from django.utils.translation import gettext as _

from memory.errors import Invalid
from memory.limits import check_name
from memory.notes import front_matter, markup
from memory.notes.front_matter import Document
from memory.notes.wiki import WIKI_LINK

ALWAYS_LOAD = "always-load"
MAX_TAGS = 200
MAX_LENGTH = 200

_KEYS = ("tags", "tag")
_COMMAS = re.compile("[,，、]")
# Letters with their combining marks, digits, emoji, and _ - /
_INLINE = re.compile(r"(?<!\S)#([\w/\-\u0300-\u036f\u0900-\u0dff\u0e31-\u0e4e\u3099\u309a\u200d\ufe0f☀-➿🌀-🫿]+)")


def key(tag: str) -> str:
    """Tags that differ only in letter case are one tag."""
    return tag.lower()


def check(field: str, tags: Iterable[str]) -> list[str]:
    cleaned = _distinct(check_name(field, _clean(tag), length=MAX_LENGTH) for tag in tags)
    if len(cleaned) > MAX_TAGS:
        raise Invalid(field, _("A note may have at most %(limit)s tags.") % {"limit": MAX_TAGS})
    return cleaned


def split(text: str) -> list[str]:
    """Tags in one string are parted by commas, or else by spaces."""
    parts = re.split(r"[,，、]|\s(?=#)", text) if _COMMAS.search(text) else text.split()
    return [tag for part in parts if (tag := _clean(part))]


def declared(matter: str) -> list[str]:
    values = [entry.value for entry in front_matter.find(matter, *_KEYS)]
    found = (tag for value in values for tag in (split(value) if isinstance(value, str) else map(_clean, value)))
    return _distinct(tag for tag in found if tag)


def inline(body: str) -> list[str]:
    return _distinct(_clean(match[1]) for match in _inline_matches(body))


def of(document: Document) -> list[str]:
    found = _distinct([*declared(document.front_matter), *inline(document.body)])
    return [tag for tag in found if len(tag) <= MAX_LENGTH]


def declare(matter: str, tags: list[str]) -> str:
    """Makes these the front matter's tags."""
    if declared(matter) == tags:
        return matter
    return front_matter.put(front_matter.put(matter, "tag", None), "tags", tags or None)


def add(document: Document, tag: str) -> Document:
    return Document(declare(document.front_matter, _distinct([*declared(document.front_matter), tag])), document.body)


def remove(document: Document, tag: str) -> Document:
    """An inline tag inside a sentence loses only its #, so that the sentence still reads."""
    body = document.body
    for match in reversed([match for match in _inline_matches(body) if key(_clean(match[1])) == key(tag)]):
        start, end = match.span()
        after = body[end : end + 2]
        if after == " #":
            end += 1
        elif after[:1] in ("", "\r", "\n"):
            start -= body[start - 1 : start] == " "
        else:
            end = start + 1
        body = body[:start] + body[end:]
    kept = [other for other in declared(document.front_matter) if key(other) != key(tag)]
    return Document(declare(document.front_matter, kept), body)


def _inline_matches(body: str) -> list[re.Match[str]]:
    if not _INLINE.search(body):
        return []
    prose = WIKI_LINK.sub(lambda link: markup.mask(link[0]), markup.without_code(body))
    return [match for match in _INLINE.finditer(prose) if match[1].strip("0123456789/-")]


def _clean(tag: str) -> str:
    tag = unicodedata.normalize("NFC", tag).strip().lstrip("#").strip()
    return ALWAYS_LOAD if key(tag) == ALWAYS_LOAD else tag


def _distinct(tags: Iterable[str]) -> list[str]:
    first: dict[str, str] = {}
    for tag in tags:
        first.setdefault(key(tag), tag)
    return list(first.values())
