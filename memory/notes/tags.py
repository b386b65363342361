"""A note's tags are those that its front matter declares, as a list or a string, and its inline #tags."""

import json
import re
import unicodedata
from collections.abc import Iterable, Iterator
from contextlib import suppress
from itertools import islice

from django.utils.translation import gettext as _

from memory.core.errors import Invalid
from memory.core.validators import check_name
from memory.notes import front_matter, markup
from memory.notes.front_matter import Document

ALWAYS_LOAD = "always-load"
PIN_MARK = "pin-from-text"  # See `pinning`.
MAX_TAGS = 200
MAX_INLINE = 2000
MAX_LENGTH = 200

_KEYS = ("tags", "tag")
_COMMAS = re.compile("[,，、]")
_QUOTES = "\"'“”‘’"
# Letters with their combining marks, digits, emoji, and _ - /
_LETTER = r"[\w/\-\u0300-\u036f\u0900-\u0dff\u0e31-\u0e4e\u3099\u309a\u200d\ufe0f☀-➿🌀-🫿]"
# After a space or, as Chinese and Japanese have none, their punctuation; perhaps emphasised; and not just a number.
_INLINE = re.compile(rf"(?<![^\s，、。；！？])[*~=]{{0,3}}(?P<tag>#[\d/-]*+{_LETTER}+)")


def key(tag: str) -> str:
    """Tags that differ only in letter case are one tag."""
    return tag.lower()


def check(field: str, tags: Iterable[str]) -> list[str]:
    cleaned = _distinct(check_name(field, tag, length=MAX_LENGTH) for tag in _items(tags))
    if len(cleaned) > MAX_TAGS:
        raise Invalid(field, _("A note may have at most %(limit)s tags.") % {"limit": MAX_TAGS})
    return cleaned


def split(text: str) -> list[str]:
    """Tags in one string are parted by commas, or else by spaces. Scripts also write a whole list into one."""
    if listed := re.fullmatch(r"\s*\[(?!\[)(.*)\][\s,]*", text, re.S):
        with suppress(ValueError, RecursionError):
            items = json.loads(f"[{listed[1]}]")
            if all(isinstance(item, str) for item in items):
                return [tag for item in items if (tag := _clean(item))]
        text = f"{listed[1]},"
    parts = re.split(r"[,，、]|\s(?=#)", text) if _COMMAS.search(text) else text.split()
    return [tag for part in parts if (tag := _clean(_unquoted(part.strip())))]


def declared(matter: str) -> list[str]:
    values = [entry.value for entry in front_matter.find(matter, *_KEYS)]
    found = (tag for value in values for tag in (split(value) if isinstance(value, str) else _items(value)))
    return _distinct(tag for tag in found if tag)


def inline(body: str) -> list[str]:
    spellings = dict.fromkeys(match["tag"] for match in _inline_matches(body))
    return _distinct(map(_clean, islice(spellings, MAX_INLINE)))


def count_inline(body: str, tag: str) -> int:
    return sum(key(match["tag"]) == f"#{key(tag)}" for match in _inline_matches(body))


def text_may_pin(matter: str) -> bool:
    return front_matter.get_text(matter, PIN_MARK).lower() != "false"


def in_text(document: Document) -> list[str]:
    """Returns the inline tags, but not the pin if the text may not pin its note."""
    return [tag for tag in inline(document.body) if tag != ALWAYS_LOAD or text_may_pin(document.front_matter)]


def of(document: Document) -> list[str]:
    found = _distinct([*declared(document.front_matter), *in_text(document)])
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
    body, parts, done = document.body, [], 0
    for match in _inline_matches(body):
        if key(_clean(match["tag"])) != key(tag):
            continue
        start, end = match.span("tag")
        after = body[end : end + 2]
        if after == " #":
            end += 1
        elif after[:1] in ("", "\r", "\n"):
            start -= body[start - 1 : start] == " "
        else:
            end = start + 1
        parts.append(body[done:start])
        done = end
    kept = [other for other in declared(document.front_matter) if key(other) != key(tag)]
    return Document(declare(document.front_matter, kept), "".join(parts) + body[done:])


def _inline_matches(body: str) -> Iterable[re.Match[str]]:
    return _INLINE.finditer(markup.prose(body)) if "#" in body and _INLINE.search(body) else ()


def _items(values: Iterable[str]) -> Iterator[str]:
    """Each value is one tag, unless it is a whole list in a string."""
    for value in values:
        yield from split(value) if re.match(rf"\s*\[\s*[{_QUOTES}]", value) else [_clean(value)]


def _unquoted(text: str) -> str:
    return text[1:-1] if len(text) > 1 and text[0] in _QUOTES and text[-1] in _QUOTES else text


def _clean(tag: str) -> str:
    tag = unicodedata.normalize("NFC", tag).strip().lstrip("#").strip()
    return ALWAYS_LOAD if key(tag) == ALWAYS_LOAD else tag


def _distinct(tags: Iterable[str]) -> list[str]:
    first: dict[str, str] = {}
    for tag in tags:
        first.setdefault(key(tag), tag)
    return list(first.values())
