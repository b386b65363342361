"""Reads a scope's pins and sets in load order, as far as one actor may see them."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple
from uuid import UUID

from django.db.models import Case, F, Q, TextField, When

from contexts.curation.models import ContextSet, Placement, SetEntry
from contexts.curation.scopes import Scope, folders_of, is_home
from memory.identity import access
from memory.identity.access import Actor
from memory.notes.models import FROM_MEMORY, Note
from memory.notes.tags import ALWAYS_LOAD

TAG, PIN, SET = "tag", "pin", "set"


class CuratedNote(NamedTuple):
    id: UUID
    space_id: UUID
    path: str
    title: str
    tags: list[str]
    version: int
    tokens: int
    body: str | None  # None when it is longer than was asked for.
    from_memory: object  # The id of the memory that it was made of, unless someone wrote other metadata.


@dataclass(frozen=True)
class Slot:
    """A slot is one place in a scope's ranking: a pinned note, or a set."""

    id: UUID  # The id of the note or the set.
    via: str
    title: str
    notes: Sequence[CuratedNote]
    rank: int | None = None
    pin_id: UUID | None = None  # A tag pin has its note's id.


class _Placed(NamedTuple):
    id: UUID
    project_id: UUID | None
    note_id: UUID | None
    set_id: UUID | None
    rank_only: bool
    rank: int | None


def line_up(actor: Actor, scopes: Sequence[Scope], *, longest_body: int | None = 0) -> list[list[Slot]]:
    """Returns each scope's slots: the ranked ones, then tag pins by path, then loose pins and sets by age.

    It reads the bodies of up to `longest_body` tokens, or with None all of them.
    """
    if not scopes:
        return []
    placements = Placement.objects.filter(Q(*(Q(**scope.columns) for scope in scopes), _connector=Q.OR))
    columns = ("id", "project_id", "note_id", "context_set_id", "rank_only", "rank")
    placed = [_Placed(*row) for row in placements.order_by("created_at", "id").values_list(*columns)]
    sets = _read_sets(actor, [row.set_id for row in placed if row.set_id])
    named = [row.note_id for row in placed if row.note_id and not row.rank_only]
    named += [note_id for _name, note_ids in sets.values() for note_id in note_ids]
    notes = _read_notes(actor, scopes, named, longest_body)
    tagged = sorted((note for note in notes.values() if ALWAYS_LOAD in note.tags), key=lambda note: note.path)
    folders = folders_of(scope.space_id for scope in scopes) if tagged else {}

    def slots_of(scope: Scope) -> list[Slot]:
        own = {row.note_id or row.set_id: row for row in placed if row.project_id == scope.project_id}
        slots = {
            note.id: Slot(note.id, TAG, note.title, [note], own[note.id].rank if note.id in own else None, note.id)
            for note in tagged
            if is_home(scope, note.space_id, note.path, folders)
        }
        for row in own.values():
            if row.note_id and not row.rank_only and (note := notes.get(row.note_id)):
                slots[note.id] = Slot(note.id, PIN, note.title, [note], row.rank, row.id)
        for row in own.values():
            if row.set_id and row.set_id in sets:
                name, note_ids = sets[row.set_id]
                members = [notes[note_id] for note_id in note_ids if note_id in notes]
                slots[row.set_id] = Slot(row.set_id, SET, name, members, row.rank)
        return sorted(slots.values(), key=lambda slot: (slot.rank is None, slot.rank or 0))

    return [slots_of(scope) for scope in scopes]


def _read_sets(actor: Actor, set_ids: list[UUID]) -> dict[UUID, tuple[str, list[UUID]]]:
    if not set_ids:
        return {}
    members = defaultdict(list)
    entries = SetEntry.objects.filter(context_set__in=set_ids).order_by("position")
    for set_id, note_id in entries.values_list("context_set_id", "note_id"):
        members[set_id].append(note_id)
    names = access.readable(actor, ContextSet).filter(id__in=set_ids).values_list("id", "name")
    return {set_id: (name, members[set_id]) for set_id, name in names}


def _read_notes(
    actor: Actor, scopes: Sequence[Scope], named: list[UUID], longest: int | None
) -> dict[UUID, CuratedNote]:
    wanted = Q(id__in=named)
    for scope in scopes:
        folder = Q(path__startswith=f"{scope.project.path}/") if scope.project else Q()
        wanted |= Q(space=scope.space_id, tags__contains=[ALWAYS_LOAD]) & folder
    body = F("body") if longest is None else Case(When(tokens__lte=longest, then="body"), output_field=TextField())
    notes = access.readable(actor, Note).filter(wanted, trashed_at=None)
    rows = notes.values_list(*CuratedNote._fields[:-2], body, f"metadata__{FROM_MEMORY}")
    return {row[0]: CuratedNote(*row) for row in rows}
