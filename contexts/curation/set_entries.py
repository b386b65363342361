from django.db import transaction
from django.db.models import Max

from contexts.curation.models import ContextSet, SetEntry
from memory.identity import access, audit
from memory.identity.access import Actor, Reference
from memory.notes.services import get_note


@transaction.atomic
def add_to_set(actor: Actor, *, context_set_id: Reference, note: Reference) -> None:
    """Puts the note last, unless the set already has it."""
    found = access.get_writable(actor, ContextSet, context_set_id, lock=True)
    last = found.entries.aggregate(last=Max("position", default=-1))["last"]
    target = get_note(actor, note_id=note)
    if SetEntry.objects.get_or_create(context_set=found, note=target, defaults={"position": last + 1})[1]:
        audit.record(actor, "context_set.update", found)
