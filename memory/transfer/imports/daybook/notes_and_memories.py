"""These functions check an export's notes, projects and memories, and fit them to the space."""

from collections.abc import Mapping, Sequence
from typing import Any, TypeVar

from django.db.models import Exists, OuterRef, QuerySet
from django.utils.translation import gettext as _

from memory.core.errors import Invalid
from memory.identity.models import Project
from memory.identity.spaces.projects import check_folder
from memory.language.statements.version import KEYS_VERSION
from memory.memories import events, matching, suppression
from memory.memories.ledger import Ledger
from memory.memories.models import Memory, MemoryChange
from memory.notes import drafts, paths, screening, store
from memory.notes import suppression as note_suppression
from memory.notes.models import Note, Revision
from memory.transfer.uploads.loader import Loader

Version = TypeVar("Version", Revision, MemoryChange)


def check_project(loader: Loader, project: Project, record: Mapping[str, Any]) -> None:
    project.path = check_folder(project.path)


def check_note(loader: Loader, note: Note, record: Mapping[str, Any]) -> None:
    path, written = paths.check(note.path), note.document
    screening.screen_row(loader.actor, note)
    if note.document != written and note_suppression.suppressed_among(loader.space.id, [(path, written)]):
        note.front_matter, note.body = written.front_matter, written.body  # Masks would hide it from `admit_notes`.
    _redraft(note, path)


def check_revision(loader: Loader, revision: Revision, record: Mapping[str, Any]) -> None:
    revision.path, revision.space = paths.check(revision.path), loader.space
    screening.screen_row(loader.actor, revision)


def admit_notes(loader: Loader, notes: list[Note]) -> list[Note]:
    """If the space has another note at the same path, that note stays and the new one goes beside it."""
    erased = note_suppression.suppressed_among(loader.space.id, [(note.path, note.document) for note in notes])
    notes = [note for note in notes if (note.path, note.document) not in erased]
    live = Note.objects.filter(space=loader.space, trashed_at=None, path__in=[note.path for note in notes])
    taken = set(live.values_list("path", flat=True))
    coming = {note.path for note in notes}
    for note in notes:
        if note.path in taken and not note.trashed_at:
            free = (store.free_path(loader.space, path) for path in paths.alternatives(note.path))
            _redraft(note, next(path for path in free if path not in coming))
            coming.add(note.path)
    return notes


def admit_revisions(loader: Loader, revisions: list[Revision]) -> list[Revision]:
    return _no_newer_than(Note.objects.all(), revisions, parent="note_id")


def check_memory(loader: Loader, memory: Memory, record: Mapping[str, Any]) -> None:
    if not memory.text.strip() or not 0 <= memory.confidence <= 1 or memory.times_said < 1:
        raise Invalid("text", _("A memory needs text, a confidence from 0 to 1, and to have been said."))
    details = dict(events.NO_DETAILS)
    if memory.kind == Memory.Kind.EVENT:
        day = memory.happened_on or events.day_of(memory, memory.text)
        details |= events.checked_details(memory.kind, day, events.amount_of(memory))
        if memory.status == Memory.Status.ACCEPTED:
            memory.stage, memory.summary = Memory.Stage.ACTIVE, ""
    vars(memory).update(details)


def admit_memories(loader: Loader, memories: list[Memory]) -> list[Memory]:
    ledger = Ledger(loader.space, loader.actor)
    is_held = loader.space.policy.hold_for_review and not loader.actor.is_person
    for memory in memories:
        memory.lookup_keys = ledger.lookup_keys(memory.text, by_dream=memory.method == Memory.Method.DREAM)
        memory.keys_version = KEYS_VERSION
        if is_held and memory.status in (Memory.Status.ACCEPTED, Memory.Status.SUPERSEDED):
            memory.status = Memory.Status.PENDING
    return [memory for memory in memories if not suppression.is_suppressed(memory)]


def suppress_rejected(memories: QuerySet[Memory]) -> None:
    """Makes the tombstones again. An export holds none, since they mean nothing under another installation's key."""
    for memory in memories.filter(status=Memory.Status.REJECTED).iterator():
        suppression.suppress(memory)


def complete_memories(loader: Loader) -> None:
    """Works out what depends on the memories' history and links, which are read after them."""
    memories, ledger = loader.added_rows(Memory), Ledger(loader.space, loader.actor)
    reworded = MemoryChange.objects.filter(memory=OuterRef("id")).exclude(text=OuterRef("text"))
    for memory in memories.filter(Exists(reworded)).iterator():
        keys = list(dict.fromkeys(memory.lookup_keys + matching.former_keys(ledger, memory)))
        # An edit since the import began has made its own keys.
        Memory.objects.filter(id=memory.id, text=memory.text).update(lookup_keys=keys)
    # If the later words were left out, the chance of their doubt would hold off weaker ones.
    memories.filter(doubted_by=None, doubt__gt=0).update(doubt=0)


def admit_changes(loader: Loader, changes: list[MemoryChange]) -> list[MemoryChange]:
    return _no_newer_than(Memory.objects.all(), changes, parent="memory_id")


def _no_newer_than(parents: QuerySet[Any], versions: Sequence[Version], *, parent: str) -> list[Version]:
    """Leaves out a version that is newer than its parent, since it would collide with the next edit."""
    latest = dict(parents.filter(id__in=[getattr(row, parent) for row in versions]).values_list("id", "version"))
    return [row for row in versions if row.version <= latest[getattr(row, parent)]]


def _redraft(note: Note, path: str) -> None:
    for name, value in vars(drafts.draft(path, note.document)).items():
        setattr(note, name, value)
