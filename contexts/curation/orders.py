"""Lists that several people order, each seeing only a part."""

from collections.abc import Collection, Sequence
from uuid import UUID

from django.utils.translation import gettext as _

from memory.core.errors import Invalid
from memory.identity import access
from memory.identity.access import Reference

MOST_IDS = 10_000


def check_ids(field: str, references: Sequence[Reference]) -> list[UUID]:
    """A repeated id keeps its first place."""
    ids = [found for found in map(access.as_uuid, references) if found]
    if len(ids) < len(references) or len(ids) > MOST_IDS:
        raise Invalid(field, _("Must be at most %(limit)s ids.") % {"limit": f"{MOST_IDS:,}"})
    return list(dict.fromkeys(ids))


def reorder(old: Sequence[UUID], new: Sequence[UUID], *, visible: Collection[UUID]) -> list[UUID]:
    """`new` replaces the visible part of `old`. What the editor couldn't see keeps its place."""
    merged = list(new)
    for place, entry in enumerate(old):
        if entry not in visible:
            merged.insert(place, entry)
    return merged
