"""A link resolves within the linking note's own space, among the notes that aren't in the trash."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from uuid import UUID

from django.db.models import QuerySet

from memory.identity import access
from memory.identity.access import Actor, Reference
from memory.notes import wiki
from memory.notes.models import Note

MAX_BACKLINKS = 200


@dataclass(frozen=True)
class Links:
    targets: dict[str, Note]  # By link key.
    backlinks: list[Note]
    unresolved: list[str]

    @property
    def links(self) -> list[Note]:
        return list(dict.fromkeys(self.targets.values()))


def get_links(actor: Actor, *, note_id: Reference) -> Links:
    note = access.get_readable(actor, Note, note_id)
    targets = _resolve(actor, [note], note.links)[note.id]
    return Links(targets, _backlinks(actor, [note])[note.id], [key for key in note.links if key not in targets])


def neighbours(actor: Actor, *, note_ids: Iterable[UUID]) -> dict[UUID, list[Note]]:
    """Gives each note the notes that it links to, and then those that link to it, in four queries at most."""
    notes = list(_live(actor).filter(id__in=list(note_ids)))
    outgoing = _resolve(actor, notes, [key for note in notes for key in note.links])
    incoming = _backlinks(actor, notes)
    return {
        note.id: [other for other in dict.fromkeys([*outgoing[note.id].values(), *incoming[note.id]]) if other != note]
        for note in notes
    }


def _live(actor: Actor) -> QuerySet[Note]:
    return access.readable(actor, Note).filter(trashed_at=None)


def _resolve(actor: Actor, sources: Sequence[Note], keys: Sequence[str]) -> dict[UUID, dict[str, Note]]:
    named: dict[tuple[UUID, str], list[Note]] = defaultdict(list)
    if sources and keys:
        for note in _live(actor).filter(space__in={source.space_id for source in sources}, link_names__overlap=keys):
            for name in note.link_names:
                named[note.space_id, name].append(note)
    return {
        source.id: {
            key: _nearest(key, source, candidates)
            for key in source.links
            if (candidates := named.get((source.space_id, key)))
        }
        for source in sources
    }


def _nearest(key: str, source: Note, candidates: list[Note]) -> Note:
    return min(candidates, key=lambda note: wiki.distance(key, source=source.path, path=note.path))


def _backlinks(actor: Actor, notes: Sequence[Note]) -> dict[UUID, list[Note]]:
    found: dict[UUID, list[Note]] = {note.id: [] for note in notes}
    names = [name for note in notes for name in note.link_names]
    linking = _live(actor).filter(space__in={note.space_id for note in notes}, links__overlap=names)
    sources = list(linking.order_by("-updated_at", "id")[:MAX_BACKLINKS]) if names else []
    resolved = _resolve(actor, sources, names)
    for source in sources:
        for target in set(resolved[source.id].values()) - {source}:
            if target.id in found:
                found[target.id].append(source)
    return found
