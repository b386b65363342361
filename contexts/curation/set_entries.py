from django.db import transaction
from django.db.models import Max
from django.utils.translation import gettext as _

from contexts.curation.models import ContextSet, SetEntry
from contexts.curation.ranking import MOST_IDS
from memory.core.errors import Conflict
from memory.identity import access, audit
from memory.identity.access import Actor, Reference
from memory.notes.services import get_note


@transaction.atomic
def add_to_set(actor: Actor, *, context_set_id: Reference, note: Reference) -> None:
    """Puts the note last, unless the set already has it."""
    found = access.get_writable(actor, ContextSet, context_set_id, lock=True)
    target = get_note(actor, note_id=note)
    if found.entries.filter(note=target).exists():
        return
    if found.entries.count() >= MOST_IDS:
        raise Conflict(_("A set holds at most %(limit)s notes.") % {"limit": f"{MOST_IDS:,}"})
    last = found.entries.aggregate(last=Max("position", default=-1))["last"]
    SetEntry.objects.create(context_set=found, note=target, position=last + 1)
    audit.record(actor, "context_set.update", found, changes={"notes": None})
