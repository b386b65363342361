"""These are the only writes to notes. Each keeps the revisions, the search index and the audit log in step.

Callers are services that have checked the actor's rights, opened a transaction, and locked any note that they change.
"""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any, cast
from uuid import UUID, uuid5

from django.db import IntegrityError, transaction
from django.db.models import F, QuerySet
from django.utils import timezone
from django.utils.translation import gettext as _

from memory.core.errors import Conflict
from memory.core.validators import Metadata
from memory.identity import access, audit
from memory.identity.access import Actor
from memory.identity.models import AuditEvent, Space
from memory.language.tokens import count_tokens
from memory.notes import paths
from memory.notes.drafts import Draft
from memory.notes.indexing import index_notes
from memory.notes.models import Note, Revision, Text
from memory.notes.tags import ALWAYS_LOAD

PATH_TAKEN = "path_taken"


def insert(actor: Actor, space: Space, drafts: Sequence[Draft], *, metadata: Metadata | None = None) -> list[Note]:
    notes = [Note(space=space, author=actor.user, metadata=metadata or {}, **vars(draft)) for draft in drafts]
    if notes:
        with _unique_paths():
            Note.objects.bulk_create(notes)
        Revision.objects.bulk_create(map(_revision, notes))
        AuditEvent.objects.bulk_create(audit.event(actor, "note.create", note) for note in notes)
        index_notes(notes)
    return notes


def update(actor: Actor, note: Note, draft: Draft, *, action: str = "note.update", **others: object) -> Note:
    """Makes a new version, unless nothing would change."""
    changes = {name: value for name, value in (vars(draft) | others).items() if getattr(note, name) != value}
    if not changes:
        return note
    before = _audited(note)
    if "space_id" in changes:
        shared_past = Revision.objects.filter(access.revision_filter(actor), note=note, space__kind=Space.Kind.SHARED)
        shared_past.update(kept_in=actor.user.personal_space_id)
    changes |= {"version": note.version + 1, "author": actor.user, "updated_at": timezone.now()}
    with _unique_paths():
        Note.objects.filter(id=note.id).update(**changes)
    for name, value in changes.items():
        setattr(note, name, value)
    _revision(note).save(force_insert=True)
    audit.record(actor, action, note, version=note.version, changes=audit.changes_between(before, _audited(note)))
    index_notes([note], same_labels=not changes.keys() & {"space_id", "path", "title", "tags", "metadata"})
    return note


def set_trashed(actor: Actor, note: Note, *, trashed: bool) -> Note:
    note.updated_at = timezone.now()
    note.trashed_at = note.updated_at if trashed else None
    with _unique_paths():
        note.save(update_fields=["updated_at", "trashed_at"])
    audit.record(actor, "note.trash" if trashed else "note.restore", note)
    index_notes([note])
    return note


def free_path(space: Space, path: str) -> str:
    """Returns the path, or a numbered one beside it. Letter case doesn't tell files apart on macOS or Windows."""
    similar = Note.objects.filter(space=space, trashed_at=None, path__istartswith=paths.common_start(path))
    taken = {other.lower() for other in similar.values_list("path", flat=True)}
    return next(other for other in paths.alternatives(path) if other.lower() not in taken)


def return_private_versions(notes: QuerySet[Note]) -> list[Note]:
    """Before notes are erased, the versions that someone wrote in private go to that person's trash, as a note."""
    private = Revision.objects.filter(note__in=notes, space__kind=Space.Kind.PERSONAL).exclude(space=F("note__space"))
    returned = []
    for last in private.order_by("note_id", "space_id", "-version").distinct("note_id", "space_id").iterator(50):
        note = Note.objects.create(
            # The id is the same on every run, so that a restore can repeat this note's own erasure.
            id=uuid5(last.note_id, str(last.space_id)),
            space_id=cast(UUID, last.space_id),
            **_text_of(last),
            tokens=count_tokens(last.body),
            trashed_at=timezone.now(),
        )
        Revision.objects.filter(note=last.note_id, space=last.space_id).update(note=note)
        returned.append(note)
    return returned


def erase_stranded_revisions() -> None:
    """Deletes the versions that were written in an erased space, of notes that had left it, unless they are kept."""
    Revision.objects.filter(space=None, kept_in=None).delete()


def _audited(note: Note) -> dict[str, Any]:
    fields = audit.snapshot(note, "title", "body", "path", "space", "front_matter", "metadata")
    return fields | {"tags": set(note.tags) - {ALWAYS_LOAD}, "always_load": ALWAYS_LOAD in note.tags}


def _revision(note: Note) -> Revision:
    return Revision(note=note, space_id=note.space_id, created_at=note.updated_at, **_text_of(note))


def _text_of(row: Text) -> dict[str, Any]:
    return {field.attname: getattr(row, field.attname) for field in Text._meta.fields}


@contextmanager
def _unique_paths() -> Iterator[None]:
    try:
        with transaction.atomic():
            yield
    except IntegrityError as error:
        if "note_path_once" not in str(error):
            raise
        raise Conflict(_("Another note of this space has that path."), code=PATH_TAKEN) from None
