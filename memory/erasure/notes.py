"""This module erases notes. Callers have checked the rights, and opened a transaction."""

import posixpath
from collections.abc import Collection
from uuid import UUID

from django.db.models import QuerySet

from memory.erasure import cascade, text_copies
from memory.erasure.counts import Counts
from memory.erasure.hooks import Erased
from memory.identity import access, audit
from memory.identity.access import Actor
from memory.identity.models import Space
from memory.language.restatements.verbatim import BLANK
from memory.notes.models import Note, Revision
from memory.notes.store import return_private_versions
from memory.notes.suppression import suppress
from memory.suppression import log, tombstones
from memory.transfer.uploads.models import Import

# This much of a body is used to match the queries that were asked about it.
LONGEST_TEXT = 20_000


def erase_along(actor: Actor | None, note_ids: Collection[UUID]) -> Counts:
    """Erases the notes that go with something else, in whichever spaces they are."""
    counts, notes = Counts(), Note.objects.filter(id__in=note_ids)
    for space in list(Space.objects.filter(id__in=notes.values("space")).order_by("id")):
        if actor and access.may_write_in(actor, space.id):
            for note in notes.filter(space=space).only("space"):
                audit.record(actor, "note.erase", note)
        counts += erase_notes(actor, space, notes.filter(space=space))
    return counts


def erase_notes(actor: Actor | None, space: Space, notes: QuerySet[Note]) -> Counts:
    """The versions that the actor wrote in private go too. Anyone else keeps theirs."""
    if not (ids := list(notes.select_for_update().order_by("id").values_list("id", flat=True))):
        return Counts()
    going, texts = Note.objects.filter(id__in=ids), set()
    returned = return_private_versions(going)
    for note in going.iterator(chunk_size=50):
        suppress(note)
        texts |= {note.title, note.body[:LONGEST_TEXT]}
    counts = text_copies.erase(Erased(space, [going], texts=texts))
    names = set(map(posixpath.basename, Revision.objects.filter(note__in=ids).values_list("path", flat=True)))
    Import.objects.filter(space=space, name__in=names).exclude(finished_at=None).update(name=BLANK)
    tombstones.suppress_rows(space.id, ids)
    log.record(log.Kind.NOTE, ids)
    cascade.delete(going)
    if actor and (own := [note.id for note in returned if note.space_id == actor.user.personal_space_id]):
        erase_notes(actor, actor.user.personal_space, Note.objects.filter(id__in=own))
    return counts + Counts(notes=len(ids))
