from uuid import UUID

from contexts.curation.models import Placement
from contexts.curation.scopes import folders_of, is_home, readable_scope
from memory.identity.access import Actor, Reference
from memory.notes.services import get_note
from memory.notes.tags import ALWAYS_LOAD


def find_pin_id(actor: Actor, *, scope: Reference, note: Reference) -> UUID | None:
    """Returns the id that `list_pins` gives this note's pin, without reading the scope's other pins."""
    found, target = readable_scope(actor, scope), get_note(actor, note_id=note)
    if loose := Placement.objects.filter(**found.columns, note=target, rank_only=False).first():
        return loose.id
    is_tagged = ALWAYS_LOAD in target.tags
    return (
        target.id if is_tagged and is_home(found, target.space_id, target.path, folders_of([found.space_id])) else None
    )
