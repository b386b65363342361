import unicodedata
from collections.abc import Mapping, Sequence
from datetime import datetime
from typing import Any

from django.contrib.postgres.fields import ArrayField
from django.db import transaction
from django.db.models import Case, Expression, OuterRef, Q, QuerySet, Subquery, TextField, Value, When
from django.db.models.functions import Cast, Lower
from django.utils.translation import gettext as _

from memory.core.errors import Conflict, Invalid, NotFound
from memory.core.validators import check_metadata, check_storable, check_text
from memory.identity import access
from memory.identity.access import Actor, Reference
from memory.notes import drafts, edits, paths, pinning, screening, store
from memory.notes import tags as tagging
from memory.notes.front_matter import BLANK, Document, split
from memory.notes.models import Note, Revision

STALE_VERSION = "stale_version"


def list_notes(
    actor: Actor,
    *,
    space: Reference | None = None,
    tag: str = "",
    path: str = "",
    metadata: Mapping[str, Any] | None = None,
    trashed: bool = False,
) -> QuerySet[Note]:
    """Lists notes, last changed first. `path` names one note, or a folder with all that is under it."""
    notes = access.readable(actor, Note).filter(trashed_at__isnull=not trashed).order_by("-updated_at", "id")
    if space:
        notes = notes.filter(space=access.readable_space(actor, space))
    if tag:
        notes = with_tag(notes, tag)
    if path := unicodedata.normalize("NFC", check_storable("path", path)).strip("/"):
        notes = notes.filter(Q(path__in=[path, path + paths.SUFFIX]) | Q(path__startswith=f"{path}/"))
    return notes.filter(metadata__contains=check_metadata("metadata", metadata)) if metadata else notes


def with_tag(notes: QuerySet[Note], tag: str) -> QuerySet[Note]:
    tag = check_storable("tag", tag).removeprefix("#")
    array: ArrayField[Any, Any] = ArrayField(TextField())
    lowered = Cast(Lower(Cast("tags", TextField())), array)
    aliased: QuerySet[Any] = notes.alias(lowered_tags=lowered)
    return aliased.filter(lowered_tags__contains=[Lower(Value(tag))])


def last_changed_at(moment: datetime) -> Expression:
    """Gives a note's `updated_at` as of `moment`, or null for a note made since."""
    earlier = Revision.objects.filter(note=OuterRef("id"), created_at__lte=moment).order_by("-version")
    return Case(When(updated_at__lte=moment, then="updated_at"), default=Subquery(earlier.values("created_at")[:1]))


def get_note(actor: Actor, *, note_id: Reference) -> Note:
    """A note in the trash counts as missing."""
    return access.get(list_notes(actor), note_id)


@transaction.atomic
def create_note(
    actor: Actor,
    *,
    body: str,
    space: Reference | None = None,
    path: str = "",
    title: str = "",
    tags: Sequence[str] | None = None,
    front_matter: str | None = None,
    metadata: Mapping[str, Any] | None = None,
    is_copy: bool = False,
) -> Note:
    """With no path, or only a folder ("plans/"), the title names the file, with a number if that name is taken.

    `is_copy` says that the actor didn't write the body, so that it can't pin the note.
    """
    home = access.writable_space(actor, space)
    metadata = screening.screen_metadata(actor, {}, metadata)
    document = drafts.revise(BLANK, body=body, matter=front_matter, title=title or None, new_tags=tags)
    document = screening.screen(actor, BLANK, document, new_tags=tags, is_copy=is_copy)
    if path and not path.endswith("/"):
        return store.insert(actor, home, [drafts.draft(path, document)], metadata=metadata)[0]

    name = check_storable("title", drafts.title_in(document) or drafts.guess_title(document.body))
    wanted = paths.from_title(name, inside=path)
    tried = None
    while True:
        free = store.free_path(home, wanted)
        try:
            return store.insert(actor, home, [drafts.draft(free, document)], metadata=metadata)[0]
        except Conflict:
            # A parallel request took the name, and the next look will see that.
            if free == tried:
                raise
            tried = free


@transaction.atomic
def update_note(
    actor: Actor,
    *,
    note_id: Reference,
    version: int | None = None,
    space: Reference | None = None,
    path: str | None = None,
    title: str | None = None,
    body: str | None = None,
    tags: Sequence[str] | None = None,
    front_matter: str | None = None,
    metadata: Mapping[str, Any] | None = None,
) -> Note:
    """What is left out stays. `version` is the one that the caller read; a stale one is a conflict."""
    note = _lock(actor, note_id, version=version)
    if version is None and (body, front_matter) != (None, None) and not note.space.is_personal:
        raise Invalid("version", _("Required in a shared space, so that nobody's change is overwritten unseen."))
    title = None if title == note.title else title
    document = drafts.revise(note.document, body=body, matter=front_matter, title=title, new_tags=tags)
    document = screening.screen(actor, note.document, document, new_tags=tags)
    if path and path.endswith("/"):
        path += note.path.rpartition("/")[2]
    return store.update(
        actor,
        note,
        drafts.draft(path or note.path, document),
        metadata=note.metadata if metadata is None else screening.screen_metadata(actor, note.metadata, metadata),
        space_id=access.writable_space(actor, space).id if space else note.space_id,
    )


@transaction.atomic
def edit_note(
    actor: Actor,
    *,
    note_id: Reference,
    op: str,
    text: str,
    section: str = "",
    find: str = "",
    version: int | None = None,
) -> Note:
    """The edit is applied to the note under a lock, so parallel edits all take effect."""
    note = _lock(actor, note_id, version=version)
    body = edits.apply(note.body, op=op, text=check_storable("text", text), section=section, find=find)
    # Front matter must come whole with the text: a rule that is added doesn't make any of what is already there.
    brings_front_matter = body.startswith(text) and split(text).body != text
    if op == "find_replace" or brings_front_matter:
        document = drafts.revise(note.document, body=body)
    else:
        document = Document(note.front_matter, check_text("body", body))
    return store.update(actor, note, drafts.draft(note.path, screening.screen(actor, note.document, document)))


@transaction.atomic
def add_tag(actor: Actor, *, note_id: Reference, tag: str) -> Note:
    """Puts the tag in the front matter, unless the note already has it."""
    note = _lock(actor, note_id)
    [tag] = tagging.check("tag", [tag])
    if tagging.key(tag) in map(tagging.key, note.tags):
        return note
    return store.update(actor, note, drafts.draft(note.path, tagging.add(note.document, tag)))


@transaction.atomic
def remove_tag(actor: Actor, *, note_id: Reference, tag: str) -> Note:
    """Removes the tag from the front matter and, where it is inline, from the body."""
    note = _lock(actor, note_id)
    [tag] = tagging.check("tag", [tag])
    return store.update(actor, note, drafts.draft(note.path, tagging.remove(note.document, tag)))


@transaction.atomic
def trash_note(actor: Actor, *, note_id: Reference) -> None:
    store.set_trashed(actor, _lock(actor, note_id), trashed=True)


@transaction.atomic
def restore_note(actor: Actor, *, note_id: Reference, version: int | None = None) -> Note:
    """Takes the note out of the trash and, given a version, makes that version's text the newest. Its pin stays."""
    note = access.get_writable(actor, Note, note_id, lock=True)
    source = note if version is None else get_revision(actor, note_id=note.id, version=version)
    taken = note.trashed_at and Note.objects.filter(space=note.space_id, path=note.path, trashed_at=None).exists()
    path = store.free_path(note.space, note.path) if taken else note.path
    if actor.is_person:
        document = pinning.with_pin(source.document, pinned=tagging.ALWAYS_LOAD in note.tags)
    else:
        document = pinning.after_foreign_change(note.document, source.document)
    store.update(actor, note, drafts.draft(path, document), action="note.revert", metadata=source.metadata)
    return store.set_trashed(actor, note, trashed=False) if note.trashed_at else note


def list_revisions(actor: Actor, *, note_id: Reference) -> QuerySet[Revision]:
    """Lists a note's revisions, newest first. A note in the trash still has them."""
    revisions = Revision.objects.filter(access.revision_filter(actor), note=access.as_uuid(note_id))
    if not revisions.exists():
        access.get_readable(actor, Note, note_id)
    return revisions.select_related("author").order_by("-version")


def get_revision(actor: Actor, *, note_id: Reference, version: int) -> Revision:
    if revision := list_revisions(actor, note_id=note_id).filter(version=version).first():
        return revision
    raise NotFound(_("version"))


def _lock(actor: Actor, note_id: Reference, *, version: int | None = None) -> Note:
    note = access.get_writable(actor, Note, note_id, lock=True)
    if note.trashed_at:
        raise NotFound(_("note"))
    if version not in (None, note.version):
        message = _("The note has changed since you read it, and is now at version %(version)s.")
        raise Conflict(message % {"version": note.version}, code=STALE_VERSION, details={"version": note.version})
    return note
