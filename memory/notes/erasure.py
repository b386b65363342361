"""What erasure leaves to do: knowing an erased note when a file would bring it back, and dropping its past."""

from collections.abc import Mapping, Sequence
from uuid import UUID

from memory.notes.front_matter import Document
from memory.notes.models import Note, Revision
from memory.tombstones import services as tombstones


def bury(note: Note) -> None:
    """Every version, because a file somewhere may hold any of them."""
    written_in = note.revisions.values_list("space", flat=True).distinct()
    for space_id in {note.space_id, *filter(None, written_in)}:
        versions = note.revisions.all() if space_id == note.space_id else note.revisions.filter(space=space_id)
        tombstones.bury(space_id, "note", (_fingerprint(one.path, one.document) for one in versions.iterator(50)))


def erase_stranded_revisions() -> None:
    """After a space is erased: the versions written there of notes that had left it, unless someone keeps them."""
    Revision.objects.filter(space=None, kept_in=None).delete()


def erased_paths(space_id: UUID, documents: Mapping[str, Document]) -> set[str]:
    """The paths whose documents are those of erased notes."""
    fingerprints = {path: _fingerprint(path, document) for path, document in documents.items()}
    buried = tombstones.buried(space_id, "note", fingerprints.values())
    return {path for path, fingerprint in fingerprints.items() if fingerprint in buried}


def erased_ids(space_id: UUID, notes: Sequence[Note]) -> set[UUID]:
    fingerprints = {note.id: _fingerprint(note.path, note.document) for note in notes}
    buried = tombstones.buried(space_id, "note", fingerprints.values())
    return {note_id for note_id, fingerprint in fingerprints.items() if fingerprint in buried}


def _fingerprint(path: str, document: Document) -> str:
    """The body, so that a rename or a touched property doesn't disguise the note."""
    return " ".join(document.body.split()) or f"{path}\n{' '.join(document.front_matter.split())}"
