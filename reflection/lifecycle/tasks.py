"""The nightly job that ages memories, and the one that brings back those in use again."""

from collections.abc import Iterable, Sequence
from uuid import UUID

from memory.identity import access
from memory.identity.access import Actor
from memory.identity.models import Space
from memory.jobs.definitions import Run
from memory.memories.ledger import open_ledger
from memory.memories.models import Memory, MemoryChange
from reflection.lifecycle import ageing, rules

SLICE_SECONDS = 5.0


def spaces_with_memories(forced: bool) -> Iterable[UUID]:
    return ageing.accepted().values_list("space_id", flat=True).distinct()


def spaces_to_revive(forced: bool) -> Iterable[UUID]:
    return ageing.to_revive().values_list("space_id", flat=True).distinct()


def age(run: Run) -> bool:
    space = Space.objects.filter(id=run.unit).first()
    return space is not None and ageing.age(space, run.counts, seconds=SLICE_SECONDS)


def revive(run: Run) -> bool:
    space = Space.objects.filter(id=run.unit).first()
    return space is not None and ageing.revive(space, run.counts)


def revive_kept(space: Space, memories: Sequence[Memory]) -> None:
    for memory in memories:
        if rules.stays_active(memory) and memory.stage != Memory.Stage.ACTIVE:
            with open_ledger(space) as ledger:
                ageing.move(ledger, memory, Memory.Stage.ACTIVE, MemoryChange.Reason.REVIVED)


def memories_to_revive(actor: Actor) -> int:
    return ageing.to_revive().filter(space__in=access.readable_space_ids(actor)).count()
