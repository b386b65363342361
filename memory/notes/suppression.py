"""What erasure leaves to do: knowing an erased note when a file would bring it back, and dropping its past."""

from collections.abc import Mapping, Sequence
from typing import cast
from uuid import UUID, uuid5

from django.db.models import F, QuerySet
from django.utils import timezone

from memory.identity.models.spaces import Space
from memory.language.tokens import count_tokens
from memory.notes.front_matter import Document
from memory.notes.models import Note, Revision, Text
from memory.suppression import tombstones


def suppress(note: Note) -> None:
    """Every version, because a file somewhere may hold any of them."""
    written_in = note.revisions.values_list("space", flat=True).distinct()
    for space_id in {note.space_id, *filter(None, written_in)}:
        versions = note.revisions.all() if space_id == note.space_id else note.revisions.filter(space=space_id)
        tombstones.suppress(space_id, "note", (_fingerprint(one.path, one.document) for one in versions.iterator(50)))


def return_private_versions(notes: QuerySet[Note]) -> list[Note]:
    """Before notes are erased: the versions that someone wrote in private go to that person's trash, as a note."""
    private = Revision.objects.filter(note__in=notes, space__kind=Space.Kind.PERSONAL).exclude(space=F("note__space"))
    returned = []
    for last in private.order_by("note_id", "space_id", "-version").distinct("note_id", "space_id").iterator(50):
        note = Note.objects.create(
            # The same on every run, so that a restore can repeat this note's own erasure.
            id=uuid5(last.note_id, str(last.space_id)),
            space_id=cast(UUID, last.space_id),
            **{field.attname: getattr(last, field.attname) for field in Text._meta.fields},
            tokens=count_tokens(last.body),
            trashed_at=timezone.now(),
        )
        Revision.objects.filter(note=last.note_id, space=last.space_id).update(note=note)
        returned.append(note)
    return returned


def erase_stranded_revisions() -> None:
    """After a space is erased: the versions written there of notes that had left it, unless someone keeps them."""
    Revision.objects.filter(space=None, kept_in=None).delete()


def erased_paths(space_id: UUID, documents: Mapping[str, Document]) -> set[str]:
    """The paths whose documents are those of erased notes."""
    fingerprints = {path: _fingerprint(path, document) for path, document in documents.items()}
    suppressed = tombstones.suppressed(space_id, "note", fingerprints.values())
    return {path for path, fingerprint in fingerprints.items() if fingerprint in suppressed}


def erased_ids(space_id: UUID, notes: Sequence[Note]) -> set[UUID]:
    fingerprints = {note.id: _fingerprint(note.path, note.document) for note in notes}
    suppressed = tombstones.suppressed(space_id, "note", fingerprints.values())
    return {note_id for note_id, fingerprint in fingerprints.items() if fingerprint in suppressed}


def _fingerprint(path: str, document: Document) -> str:
    """The body, so that a rename or a touched property doesn't disguise the note."""
    return " ".join(document.body.split()) or f"{path}\n{' '.join(document.front_matter.split())}"
