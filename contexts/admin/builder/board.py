"""Lays out a scope's rows and lines for the builder, and finds notes for its picker."""

from collections.abc import Sequence
from dataclasses import dataclass
from uuid import UUID

from django.db.models import Q
from django.utils.translation import gettext_lazy as _
from django_stubs_ext import StrOrPromise

from contexts.curation.lineup import PIN, SET, TAG, Slot
from contexts.packing.prefix import Item, Reason
from contexts.sessions.composing import Composition
from memory.core.validators import check_query
from memory.identity.access import Actor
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

    @property
    def tokens(self) -> int:
        return sum(line.tokens for line in self.lines)

    @property
    def via(self) -> StrOrPromise:
        return _VIA[self.slot.via]


def lay_out(composed: Composition) -> tuple[list[Row], list[Line]]:
    """Returns the scope's own ranking, and the lines that load after it."""
    outcomes = composed.prefix.outcomes
    ends = (Reason.OVER_BUDGET, Reason.ITEM_LIMIT)
    cutoff = next((item for item, reason in outcomes if reason in ends and not item.past_cap), None)
    lines = {item.id: Line(item, reason, is_cutoff=item is cutoff) for item, reason in outcomes}
    unplaced = dict(lines)

    def line_of(note_id: UUID) -> Line:
        return unplaced.pop(note_id) if note_id in unplaced else Line(lines[note_id].item, is_repeat=True)

    rows = [Row(slot, [line_of(note.id) for note in slot.notes]) for slot in composed.slots]
    return rows, list(unplaced.values())


def pick_notes(actor: Actor, query: str, *, without: Sequence[UUID]) -> list[Note]:
    """Finds notes by title or path, then by content. With no query, it returns those changed last."""
    notes = list_notes(actor).exclude(id__in=without).select_related("space").defer("body")
    if not query.strip():
        return list(notes[:PICKER_SIZE])
    query = check_query("q", query).strip()
    named = notes.filter(Q(title__icontains=query) | Q(path__icontains=query))[:PICKER_SIZE]
    hits = search(actor, query=query, filters=Filters(kinds=["note"]), limit=PICKER_SIZE * 4)
    found = notes.in_bulk([hit.id for hit in hits if hit.relevance >= RELEVANT])
    return list(dict.fromkeys([*named, *(found[hit.id] for hit in hits if hit.id in found)]))[:PICKER_SIZE]
