"""The tombstones of an erased note keep a file or an export from bringing its text back."""

from collections.abc import Iterable
from uuid import UUID

from memory.notes.front_matter import Document
from memory.notes.models import Note
from memory.suppression import tombstones

KIND = "note"


def suppress(note: Note) -> None:
    """Every version is suppressed, because a file somewhere may hold any of them."""
    written_in = note.revisions.values_list("space", flat=True).distinct()
    for space_id in {note.space_id, *filter(None, written_in)}:
        versions = note.revisions.all() if space_id == note.space_id else note.revisions.filter(space=space_id)
        tombstones.suppress(space_id, KIND, (_fingerprint(one.path, one.document) for one in versions.iterator(50)))


def suppressed_among(space_id: UUID, files: Iterable[tuple[str, Document]]) -> set[tuple[str, Document]]:
    """Returns the files, each a path and a document, that hold the text of an erased note."""
    fingerprints = {file: _fingerprint(*file) for file in files}
    suppressed = tombstones.suppressed(space_id, KIND, fingerprints.values())
    return {file for file, fingerprint in fingerprints.items() if fingerprint in suppressed}


def _fingerprint(path: str, document: Document) -> str:
    """A note is known by its body, so that a rename or a touched property doesn't disguise it."""
    return " ".join(document.body.split()) or f"{path}\n{' '.join(document.front_matter.split())}"
