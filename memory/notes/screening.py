"""An agent passes on text from anywhere, so what a key adds to a note is masked, and can't pin it."""

from collections.abc import Mapping, Sequence
from typing import Any

from django.conf import settings

from memory.core.validators import Metadata, check_metadata
from memory.identity.access import Actor
from memory.language.masking import mask_secrets, masked, masked_metadata
from memory.notes import front_matter, pinning, tags
from memory.notes.diffs import shared_start
from memory.notes.front_matter import BLANK, Document, Scalar
from memory.notes.models import Text


def screen(
    actor: Actor, before: Document, after: Document, *, new_tags: Sequence[str] | None = None, is_copy: bool = False
) -> Document:
    """`new_tags` is the `tags` field, if one was given. A copy, as of a round, isn't a person's own words either."""
    asked = None if new_tags is None else tags.ALWAYS_LOAD in tags.check("tags", new_tags)
    if actor.is_person and not is_copy:
        return pinning.after_own_change(before, after, asked=asked)
    if settings.DAYBOOK_MASK_SECRETS and not actor.is_person:
        after = Document(_mask_properties(before.front_matter, after.front_matter), _mask_body(before.body, after.body))
    return pinning.after_foreign_change(before, after, asked=asked)


def screen_metadata(actor: Actor, before: Metadata, after: Mapping[str, Any] | None) -> Metadata:
    checked = check_metadata("metadata", after)
    new = {name: value for name, value in checked.items() if value != before.get(name)}
    return checked if actor.is_person else checked | masked_metadata("metadata", new)


def screen_row(actor: Actor, row: Text) -> None:
    """Screens a note or a revision that comes in an export."""
    front_matter.check_readable(row.front_matter)
    if not actor.is_person:
        document = screen(actor, BLANK, row.document)
        row.front_matter, row.body = document.front_matter, document.body
        row.title = masked(row.title)
        row.tags = [masked(tag) for tag in row.tags if tags.key(tag) != tags.ALWAYS_LOAD]
        row.metadata = screen_metadata(actor, {}, row.metadata)


def _mask_body(before: str, after: str) -> str:
    """Only the lines from the first change to the last are read, so appending to a long note costs little."""
    old, new = before.split("\n"), after.split("\n")
    start = shared_start(old, new)
    end = shared_start(old[start:][::-1], new[start:][::-1])
    if changed := new[start : len(new) - end]:
        new[start : len(new) - end] = [mask_secrets("\n".join(changed), known="\n".join(old[start : len(old) - end]))]
    return "\n".join(new)


def _mask_properties(before: str, after: str) -> str:
    """Masks value by value, since YAML would read a bare mask as a list. The last pass is for the comments."""
    if after == before:
        return after
    old = front_matter.scalars(before)
    kept, earlier = {(one.key, one.text) for one in old}, {one.key: one for one in old}
    changes = {}
    for scalar in front_matter.scalars(after):
        if (scalar.key, scalar.text) not in kept:
            changes[scalar] = _mask_scalar(scalar, earlier.pop(scalar.key, None))
    return front_matter.check_readable(mask_secrets(front_matter.rewrite(after, changes), known=before))


def _mask_scalar(scalar: Scalar, earlier: Scalar | None) -> str:
    """A value's key tells that it is a password, and its quotes tell how far that goes."""
    quote = '"' if scalar.is_quoted else ""
    label = f"{scalar.key}: {quote}"
    known = f"{label}{earlier.text}{quote}" if earlier else ""
    labelled = mask_secrets(f"{label}{scalar.text}{quote}", known=known)
    return labelled[len(label) :].removesuffix(quote) if labelled.startswith(label) else mask_secrets(scalar.text)
