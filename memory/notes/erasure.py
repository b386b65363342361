"""Recognising an erased note when a file would bring it back."""

from collections.abc import Mapping, Sequence
from uuid import UUID

from memory.notes.front_matter import Document
from memory.notes.models import Note
from memory.tombstones import services as tombstones


def bury(note: Note) -> None:
    """Every version, because a file somewhere may hold any of them."""
    versions = note.revisions.iterator(chunk_size=50)
    tombstones.bury(note.space_id, "note", (_fingerprint(version.path, version.document) for version in versions))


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
