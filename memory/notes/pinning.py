"""Text that no person wrote, such as a clipped web page, must not pin its note.

Such text stays as it came, and the front matter says `pin-from-text: false`. So the note reads the same way as a file,
in an export and as an old revision. While that line stands, only the front matter's tags pin.
"""

import re

from memory.notes import front_matter, tags
from memory.notes.front_matter import Document
from memory.notes.tags import ALWAYS_LOAD

_MENTION = re.compile(ALWAYS_LOAD, re.IGNORECASE)


def is_pinned(document: Document) -> bool:
    return _declares(document.front_matter) or _text_pins(document)


def after_foreign_change(before: Document, after: Document, *, asked: bool | None = None) -> Document:
    """`asked` is whether the `tags` field named the pin. With no such field, the note is as pinned as it was."""
    pinned = is_pinned(before) if asked is None else asked or (_text_pins(before) and _text_pins(after))
    is_foreign = (
        not tags.text_may_pin(before.front_matter)
        or count_mentions(after.body) > count_mentions(before.body)
        or (after.body != before.body and _declares(front_matter.split(after.body).front_matter))
    )
    return with_pin(_mark(after) if is_foreign else after, pinned=pinned)


def after_own_change(before: Document, after: Document, *, asked: bool | None = None) -> Document:
    """A person pins a marked note by adding the tag, and not by saving the text that was there."""
    if tags.text_may_pin(before.front_matter):
        return after
    # A block at the top of the body joins the front matter when the body is saved again.
    block = front_matter.leading_block(before.body) if after.body != before.body else ""
    was_in_body = bool(_MENTION.search(block)) or _declares(front_matter.split(block).front_matter)
    declared = _declares(after.front_matter) and (is_pinned(before) or not was_in_body)
    added = count_mentions(after.body) > count_mentions(before.body)
    typed = added and tags.count_inline(after.body, ALWAYS_LOAD) > tags.count_inline(before.body, ALWAYS_LOAD)
    return with_pin(_mark(after), pinned=bool(asked) or declared or typed)


def with_pin(document: Document, *, pinned: bool) -> Document:
    """Pins or unpins by changing only the front matter."""
    if is_pinned(document) == pinned:
        return document
    if pinned:
        return tags.add(document, ALWAYS_LOAD)
    others = [tag for tag in tags.declared(document.front_matter) if tag != ALWAYS_LOAD]
    return _mark(Document(tags.declare(document.front_matter, others), document.body))


def count_mentions(text: str) -> int:
    """Mentions in code count too, since a later edit may turn code into prose."""
    return len(_MENTION.findall(text))


def _mark(document: Document) -> Document:
    """The mark goes when the text that it was about has gone."""
    is_needed = bool(_MENTION.search(document.body)) or _declares(front_matter.split(document.body).front_matter)
    if is_needed != tags.text_may_pin(document.front_matter):
        return document
    return Document(front_matter.put(document.front_matter, tags.PIN_MARK, False if is_needed else None), document.body)


def _declares(matter: str) -> bool:
    return ALWAYS_LOAD in tags.declared(matter)


def _text_pins(document: Document) -> bool:
    return bool(_MENTION.search(document.body)) and ALWAYS_LOAD in tags.in_text(document)
