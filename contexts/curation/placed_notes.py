"""Tells the notes' own pages about the loose pins and sets through which a note loads."""

from collections import defaultdict
from collections.abc import Iterator
from uuid import UUID

from django.db.models import QuerySet

from contexts.curation.models import Placement, SetEntry
from memory.identity import access
from memory.identity.access import Actor
from memory.notes.hooks import Place
from memory.notes.models import Note


def find_placed(actor: Actor, notes: QuerySet[Note]) -> Iterator[tuple[UUID, Place]]:
    placements = access.readable(actor, Placement).select_related("project__space").order_by("created_at", "id")
    for pin in placements.filter(note__in=notes, rank_only=False):
        if pin.note_id:
            yield pin.note_id, Place(pin.project)

    entries = access.readable(actor, SetEntry).filter(note__in=notes).order_by("position")
    held: dict[UUID | None, list[tuple[UUID, str]]] = defaultdict(list)
    for set_id, name, note_id in entries.values_list("context_set", "context_set__name", "note"):
        held[set_id].append((note_id, name))
    for attached in placements.filter(context_set__in=list(held)):
        for note_id, name in held[attached.context_set_id]:
            yield note_id, Place(attached.project, set_name=name)
