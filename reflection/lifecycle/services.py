"""Reports the stages of a space's memories, and what comes next for one memory."""

from dataclasses import dataclass
from datetime import timedelta

from django.utils import timezone

from memory.identity import access
from memory.identity.access import Actor, Reference
from memory.memories.models import Memory
from memory.memories.services import get_memory
from reflection.lifecycle import ageing, rules
from reflection.lifecycle.models import StageCount
from reflection.lifecycle.thresholds import limits_of

HISTORY_DAYS = 365


@dataclass(frozen=True)
class Stages:
    counts: dict[str, int]
    budget: int
    budget_used: int
    history: list[StageCount]  # Oldest first. The last is today's, and isn't stored.


def get_stages(actor: Actor, *, space: Reference | None = None) -> Stages:
    home, today = access.readable_space(actor, space), timezone.now().date()
    counts = ageing.count_stages(home)
    earlier = StageCount.objects.filter(space=home, day__lt=today, day__gt=today - timedelta(HISTORY_DAYS))
    in_full = ageing.accepted().filter(space=home, stage__in=rules.IN_FULL)
    return Stages(
        counts=counts,
        budget=limits_of(home.id).memory_budget,
        budget_used=in_full.exclude(kind=Memory.Kind.EVENT).count(),
        history=[*earlier.order_by("day"), StageCount(day=today, counts=counts)],
    )


def get_outlook(actor: Actor, *, memory_id: Reference) -> rules.Outlook:
    memory = get_memory(actor, memory_id=memory_id)
    return rules.outlook(memory, limits_of(memory.space_id), timezone.now())
