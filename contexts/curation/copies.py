"""A note that was made by pinning a memory shares that memory's doubt."""

from collections.abc import Iterable
from datetime import datetime
from uuid import UUID

from memory.identity import access
from memory.identity.access import Actor
from memory.memories import doubts
from memory.memories.models import Memory


def doubts_of_notes(
    actor: Actor, notes: Iterable[tuple[UUID, object, str | None]], *, as_of: datetime | None = None
) -> dict[UUID, tuple[doubts.Doubt, ...]]:
    """Takes each note's id, `from_memory` and text. A note outlasts its memory, so it gets the words that ended it too.

    The later words go only to those who may read the memory, and only while the note still has the memory's words.
    """
    copies = [(note, found, text) for note, named, text in notes if text and (found := _as_id(named))]
    if not copies:
        return {}
    memories = access.readable(actor, Memory).filter(id__in=[memory_id for _note, memory_id, _text in copies])
    wordings = set(memories.exclude(doubted_by=None, superseded_by=None).values_list("id", "history__text"))
    found_for = doubts.read({memory_id for memory_id, _wording in wordings}, as_of=as_of, ended_too=True)
    return {
        note: found_for[memory_id]
        for note, memory_id, text in copies
        if memory_id in found_for and any(of == memory_id and wording and wording in text for of, wording in wordings)
    }


def _as_id(named: object) -> UUID | None:
    return access.as_uuid(named) if isinstance(named, str) else None
