"""After an upgrade that changes how statements are read, this job makes each memory's keys again."""

from collections import deque
from collections.abc import Iterable
from uuid import UUID

from django.db.models import Q

from memory.core.batching import for_a_moment
from memory.identity import access
from memory.identity.access import Actor
from memory.identity.models import Space
from memory.jobs.definitions import Run
from memory.language.statements.version import KEYS_VERSION
from memory.memories import corrections, matching, suppression
from memory.memories.ledger import Ledger, open_ledger
from memory.memories.models import Memory

BATCH = 500
# It is two ranges, since "not equal" can't use the index.
OUTDATED = Q(keys_version__lt=KEYS_VERSION) | Q(keys_version__gt=KEYS_VERSION)


def outdated_memories(actor: Actor) -> int:
    return access.readable(actor, Memory).filter(OUTDATED).count()


def spaces_to_rekey(forced: bool) -> Iterable[UUID]:
    return Memory.objects.filter(OUTDATED).values_list("space_id", flat=True).distinct()


def rekey_some(run: Run) -> bool:
    outdated = Memory.objects.filter(OUTDATED, space=UUID(run.unit))
    waiting = deque(outdated.order_by("created_at").values_list("id", flat=True)[:BATCH])
    while waiting and (space := Space.objects.filter(id=run.unit).first()):
        with open_ledger(space) as ledger:
            for memory_id in for_a_moment(waiting):
                if memory := outdated.filter(id=memory_id).first():
                    _rekey(ledger, memory)
                    run.counts["memories"] += 1
    return outdated.exists()


def _rekey(ledger: Ledger, memory: Memory) -> None:
    keys = ledger.lookup_keys(memory.text, by_dream=not memory.lookup_keys)
    keys += matching.former_keys(ledger, memory) if memory.version > 1 else []
    Memory.objects.filter(id=memory.id).update(lookup_keys=keys, keys_version=KEYS_VERSION)
    if memory.status == Memory.Status.REJECTED:
        suppression.suppress(memory)
    elif memory.status == Memory.Status.ACCEPTED and set(keys) != set(memory.lookup_keys):
        # The oldest go first, so a newer memory with current keys was stored since the upgrade, and missed this one.
        earlier, later = matching.find_conflicts(ledger, memory)
        for other in earlier + later:
            other.refresh_from_db()  # Settling one can end the next.
            is_new = other.keys_version == KEYS_VERSION and other.created_at > memory.created_at
            if is_new and other.status == Memory.Status.ACCEPTED:
                corrections.settle(ledger, other)
