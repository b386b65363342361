from dataclasses import dataclass
from uuid import UUID

from django.db import transaction
from django.utils.translation import gettext as _

from contexts.curation.lineup import PIN, TAG, line_up
from contexts.curation.models import Placement
from contexts.curation.scopes import PERSONAL, Scope, folders_of, is_home, readable_scope, writable_scope
from memory.core.errors import Conflict, NotFound
from memory.identity import access, audit
from memory.identity.access import Actor, Reference
from memory.memories.models import Memory
from memory.notes import services as notes
from memory.notes.models import FROM_MEMORY, Note
from memory.notes.tags import ALWAYS_LOAD


@dataclass(frozen=True)
class Pin:
    id: UUID
    scope: str
    note: UUID
    title: str
    via: str


def list_pins(actor: Actor, *, scope: Reference = PERSONAL) -> list[Pin]:
    found = readable_scope(actor, scope)
    slots = line_up(actor, [found])[0]
    return [Pin(slot.pin_id, found.reference, slot.id, slot.title, slot.via) for slot in slots if slot.pin_id]


@transaction.atomic
def pin_note(actor: Actor, *, scope: Reference, note: Reference) -> Pin:
    """Tags the note if a tag pins it to this scope, so that the pin travels with the file. Else it pins loosely."""
    found = writable_scope(actor, scope)
    target = notes.get_note(actor, note_id=note)
    if _is_home(found, target):
        notes.add_tag(actor, note_id=target.id, tag=ALWAYS_LOAD)
        Placement.objects.filter(**found.columns, note=target).update(rank_only=True)
        audit.record(actor, "pin.create", target, scope=found.reference)
        return Pin(target.id, found.reference, target.id, target.title, TAG)
    row = Placement.objects.update_or_create(**found.columns, note=target, defaults={"rank_only": False})[0]
    audit.record(actor, "pin.create", row, scope=found.reference, note=target.id)
    return Pin(row.id, found.reference, target.id, target.title, PIN)


@transaction.atomic
def unpin(actor: Actor, *, pin_id: Reference) -> None:
    try:
        note = access.get(notes.list_notes(actor, tag=ALWAYS_LOAD), pin_id)
    except NotFound:
        _remove_loose_pin(actor, pin_id)
        return
    notes.remove_tag(actor, note_id=note.id, tag=ALWAYS_LOAD)
    Placement.objects.filter(note=note, rank_only=True).delete()
    audit.record(actor, "pin.delete", note)


@transaction.atomic
def pin_memory(actor: Actor, *, memory_id: Reference, scope: Reference = PERSONAL) -> Pin:
    """Copies a memory into a new note of the scope, and pins it. In a project, its members can read it."""
    memory = access.get_readable(actor, Memory, memory_id)
    if memory.status != Memory.Status.ACCEPTED:
        raise Conflict(_("Only an accepted memory can become a pinned note."))
    found = writable_scope(actor, scope)
    folder = f"{found.project.path}/" if found.project else ""
    origin = {FROM_MEMORY: str(memory.id)}
    # A second click finds the first one's note.
    made = notes.list_notes(actor, space=found.space_id, path=folder, metadata=origin)
    note = made.filter(body=memory.text).first() or notes.create_note(
        actor, body=memory.text, space=found.space_id, path=folder, metadata=origin
    )
    return pin_note(actor, scope=found.reference, note=note.id)


def _remove_loose_pin(actor: Actor, pin_id: Reference) -> None:
    row = access.get_writable(actor, Placement, pin_id)
    if row.note is None or row.rank_only:
        raise NotFound(_("pin"))
    # A note that was moved into the scope since may be pinned both ways.
    if (
        ALWAYS_LOAD in row.note.tags
        and not row.note.trashed_at
        and _is_home(Scope(row.space_id, row.project), row.note)
    ):
        notes.remove_tag(actor, note_id=row.note.id, tag=ALWAYS_LOAD)
    audit.record(actor, "pin.delete", row, note=row.note_id)
    row.delete()


def _is_home(scope: Scope, note: Note) -> bool:
    return is_home(scope, note.space_id, note.path, folders_of([scope.space_id]))
