"""Moves memories between stages."""

import time
from collections import Counter, deque
from typing import Any

from django.db.models import Count, F, Q, QuerySet
from django.utils import timezone

from memory.core.batching import for_a_moment
from memory.identity.models import Space
from memory.memories.ledger import Ledger, open_ledger
from memory.memories.models import Memory, MemoryChange
from reflection.lifecycle import abridging, rules
from reflection.lifecycle.models import StageCount
from reflection.lifecycle.thresholds import limits_of

Reason = MemoryChange.Reason
Stage = Memory.Stage

BATCH = 100
_REASONS: dict[str, str] = {Stage.COMPRESSED: Reason.COMPRESSED, Stage.PRUNED: Reason.PRUNED}


def accepted() -> QuerySet[Memory]:
    return Memory.objects.filter(status=Memory.Status.ACCEPTED)


def to_revive() -> QuerySet[Memory]:
    """Selects the memories that were recalled since they faded, or are pruned though in force."""
    recalled = Q(recalled_at__gt=F("staged_at")) & ~Q(stage=Stage.ACTIVE)
    return accepted().filter(recalled | Q(stage=Stage.PRUNED))


def shortened(text: str, stage: str) -> str:
    """Returns "" for a stage that has no shorter form."""
    shorten = {Stage.RECENT.value: abridging.summary, Stage.COMPRESSED.value: abridging.key_summary}.get(stage)
    return shorten(text) if shorten else ""


def move(ledger: Ledger, memory: Memory, stage: str, reason: str, **fields: Any) -> None:
    """Moves a memory to a stage, and gives it that stage's shorter text."""
    ledger.change(memory, reason, stage=stage, summary=shortened(memory.text, stage), **fields)


def age(space: Space, counts: Counter[str], *, seconds: float) -> bool:
    """Returns whether more is left."""
    rows = Memory.objects.filter(space=space).defer("text", "summary", "metadata", "lookup_keys")
    limits, now = limits_of(space.id), timezone.now()
    moves = rules.plan(list(rows.filter(status=Memory.Status.ACCEPTED)), limits, now)
    ended = rows.filter(status=Memory.Status.SUPERSEDED, stage=Stage.COMPRESSED)
    moves += [(memory, Stage.PRUNED) for memory in ended if (at := rules.pruned_at(memory, limits)) and at <= now]
    deadline = time.monotonic() + seconds
    for start in range(0, len(moves), BATCH):
        _apply(space, moves[start : start + BATCH], counts)
        # Planning again reads the whole space, which one last batch isn't worth.
        if time.monotonic() > deadline and len(moves) - start > 2 * BATCH:
            return True
    record_counts(space)
    return False


def revive(space: Space, counts: Counter[str]) -> bool:
    owed = to_revive().filter(space=space)
    ids = list(owed.values_list("id", flat=True)[:BATCH])
    waiting = deque(ids)
    while waiting:
        with open_ledger(space) as ledger:
            for memory_id in for_a_moment(waiting):
                if memory := owed.filter(id=memory_id).first():
                    was_recalled = memory.recalled_at and memory.recalled_at > memory.staged_at
                    move(ledger, memory, Stage.ACTIVE if was_recalled else Stage.COMPRESSED, Reason.REVIVED)
                    counts["revived"] += 1
    return len(ids) == BATCH


def count_stages(space: Space) -> dict[str, int]:
    pruned = Memory.objects.filter(status=Memory.Status.SUPERSEDED, stage=Stage.PRUNED)
    found = dict((accepted() | pruned).filter(space=space).values_list("stage").annotate(Count("id")))
    return {stage: found.get(stage, 0) for stage in Stage.values}


def record_counts(space: Space) -> None:
    counts = {"counts": count_stages(space)}
    StageCount.objects.update_or_create(space=space, day=timezone.now().date(), defaults=counts)


def _apply(space: Space, moves: list[tuple[Memory, Stage]], counts: Counter[str]) -> None:
    waiting = deque(moves)
    while waiting:
        with open_ledger(space) as ledger:
            for planned, stage in for_a_moment(waiting):
                # A recall takes no ledger, so the row is locked too.
                as_read = Q(id=planned.id, version=planned.version, touched_at=planned.touched_at, stage=planned.stage)
                if not (memory := Memory.objects.select_for_update(no_key=True).filter(as_read).first()):
                    continue
                is_revival = Stage.values.index(stage) < Stage.values.index(memory.stage)
                move(ledger, memory, stage, Reason.REVIVED if is_revival else _REASONS.get(stage, Reason.FADED))
                counts["revived" if is_revival else stage.value] += 1
