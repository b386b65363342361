"""A project's pin or set loads only for those who may read it, and they may be fewer than the project's members."""

from collections import defaultdict
from collections.abc import Sequence
from uuid import UUID

from contexts.curation.lineup import SET, Slot
from contexts.curation.models import ContextSet
from contexts.curation.scopes import Scope
from memory.identity import access
from memory.identity.access import Actor
from memory.identity.models import Application, User

Reader = User | Application


def who_misses(actor: Actor, scope: Scope, slots: Sequence[Slot]) -> dict[UUID, list[Reader]]:
    """Maps the id of a pinned note, a set or a set's note to the project's readers for whom it won't load.

    What loads for all of them is left out, and so is a note that reaches them in another of the slots.
    """
    if scope.project is None:
        return {}
    sets = access.readable(actor, ContextSet).filter(id__in=[slot.id for slot in slots if slot.via == SET])
    set_spaces = dict(sets.values_list("id", "space_id"))
    note_spaces = {note.space_id for slot in slots for note in slot.notes}
    readers = _readers(actor, {scope.space_id, *set_spaces.values(), *note_spaces})
    everyone = readers[scope.space_id]
    reached: dict[UUID, set[Reader]] = defaultdict(set)
    for slot in slots:
        of_slot = readers[set_spaces.get(slot.id, scope.space_id)]
        if slot.via == SET:
            reached[slot.id] = of_slot
        for note in slot.notes:
            reached[note.id] |= of_slot & readers[note.space_id]
    return {id_: sorted(missing, key=str) for id_, got in reached.items() if (missing := everyone - got)}


def _readers(actor: Actor, space_ids: set[UUID]) -> dict[UUID, set[Reader]]:
    readers: dict[UUID, set[Reader]] = defaultdict(set)
    members = access.visible_memberships(actor).filter(space__in=space_ids, user__is_active=True)
    for member in members.select_related("user"):
        readers[member.space_id].add(member.user)
    for space in access.readable_spaces(actor).filter(id__in=space_ids):
        readers[space.id].update(access.applications_reading(actor, space))
    return readers
