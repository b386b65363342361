"""Lays out a scope's rows and lines for the builder, and finds notes for its picker."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from uuid import UUID

from django.utils.translation import gettext_lazy as _
from django_stubs_ext import StrOrPromise

from contexts.curation.lineup import PIN, SET, TAG, Slot
from contexts.curation.reach import Reader
from contexts.packing.prefix import Item, Reason
from contexts.sessions.composing import Composition
from memory.core.validators import check_query
from memory.identity.access import Actor
from memory.language.folded_search import containing
from memory.memories.category_labels import label_of
from memory.notes.models import Note
from memory.notes.services import list_notes
from memory.search.services import RELEVANT, Filters, search

PICKER_SIZE = 8

_VIA = {
    TAG: _("Tagged always-load"),
    PIN: _("Loose pin"),
    SET: _("From a set"),
    "signals": _("Signal"),
    "profile": _("Profile"),
    "memory": _("Category"),
}


@dataclass(frozen=True)
class Line:
    item: Item
    reason: Reason | None = None
    is_cutoff: bool = False  # Loading stops at this item.
    is_repeat: bool = False  # The item already has a higher place.
    missed_by: Sequence[Reader] = ()  # The project's readers for whom it won't load.

    @property
    def via(self) -> StrOrPromise:
        return _VIA[self.item.via]

    @property
    def title(self) -> str:
        """The page's language holds here, while the preview is in the language that an agent gets."""
        return label_of(self.item.title) if self.item.kind == "category" else self.item.title

    @property
    def tokens(self) -> int:
        return 0 if self.is_repeat else self.item.tokens


@dataclass(frozen=True)
class Row:
    slot: Slot
    lines: Sequence[Line]
    missed_by: Sequence[Reader] = ()

    @property
    def tokens(self) -> int:
        return sum(line.tokens for line in self.lines)

    @property
    def via(self) -> StrOrPromise:
        return _VIA[self.slot.via]


def lay_out(composed: Composition, missed: Mapping[UUID, Sequence[Reader]]) -> tuple[list[Row], list[Line]]:
    """Returns the scope's own ranking, and the lines that load after it."""
    outcomes = composed.prefix.outcomes
    ends = (Reason.OVER_BUDGET, Reason.ITEM_LIMIT)
    cutoff = next((item for item, reason in outcomes if reason in ends and not item.past_cap), None)
    lines = {item.id: Line(item, reason, is_cutoff=item is cutoff) for item, reason in outcomes}
    unplaced = dict(lines)

    def line_of(note_id: UUID) -> Line:
        return unplaced.pop(note_id) if note_id in unplaced else Line(lines[note_id].item, is_repeat=True)

    def row_of(slot: Slot) -> Row:
        # A set's warning isn't repeated under each of its notes.
        told, own = missed.get(slot.id, ()), []
        for note in slot.notes:
            others = [reader for reader in missed.get(note.id, ()) if reader not in told]
            own.append(replace(line_of(note.id), missed_by=others))
        return Row(slot, own, told)

    rows = [row_of(slot) for slot in composed.slots]
    return rows, list(unplaced.values())


def pick_notes(actor: Actor, query: str, *, without: Sequence[UUID]) -> list[Note]:
    """Finds notes by title or path, then by content. With no query, it returns those changed last."""
    notes = list_notes(actor).exclude(id__in=without).select_related("space").defer("body")
    if not query.strip():
        return list(notes[:PICKER_SIZE])
    query = check_query("q", query).strip()
    named = containing(notes, query, ["title", "path"])[:PICKER_SIZE]
    hits = search(actor, query=query, filters=Filters(kinds=["note"]), limit=PICKER_SIZE * 4)
    found = notes.in_bulk([hit.id for hit in hits if hit.relevance >= RELEVANT])
    return list(dict.fromkeys([*named, *(found[hit.id] for hit in hits if hit.id in found)]))[:PICKER_SIZE]
