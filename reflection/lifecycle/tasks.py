"""The nightly job that ages memories, and the one that brings back those in use again."""

from collections.abc import Iterable, Sequence
from typing import Any
from uuid import UUID

from django.dispatch import receiver
from django.utils.translation import gettext_lazy as _

from memory.identity.models.spaces import Space
from memory.jobs.definitions import Job, Run, register
from memory.memories.ledger import memories_changed, open_ledger
from memory.memories.models import Memory, MemoryChange
from reflection.lifecycle import ageing, thresholds

TURN_SECONDS = 5.0


def spaces_with_memories(forced: bool) -> Iterable[UUID]:
    return ageing.accepted().values_list("space_id", flat=True).distinct()


def spaces_to_revive(forced: bool) -> Iterable[UUID]:
    return ageing.to_revive().values_list("space_id", flat=True).distinct()


def age(run: Run) -> bool:
    space = Space.objects.filter(id=run.unit).first()
    return space is not None and ageing.age(space, run.counts, seconds=TURN_SECONDS)


def revive(run: Run) -> bool:
    space = Space.objects.filter(id=run.unit).first()
    return space is not None and ageing.revive(space, run.counts)


register(Job(thresholds.JOB, _("Age memories"), age, due=spaces_with_memories, schedule="30 3 * * *"))
register(Job("revive", _("Bring back recalled memories"), revive, due=spaces_to_revive))


@receiver(memories_changed)
def revive_kept(space: Space, memories: Sequence[Memory], **_details: Any) -> None:
    for memory in memories:
        if memory.kept and memory.stage != Memory.Stage.ACTIVE:
            with open_ledger(space) as ledger:
                ageing.move(ledger, memory, Memory.Stage.ACTIVE, MemoryChange.Reason.REVIVED)
