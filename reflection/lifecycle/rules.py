"""Decides what protects a memory, and what happens to it next. It uses no database."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta

from django.db.models import TextChoices
from django.utils.translation import gettext_lazy as _

from memory.memories.importance import importance
from memory.memories.models import Memory

Kind = Memory.Kind
Stage = Memory.Stage

RECALL_PROTECTS = timedelta(days=30)
SEVERITY_PROTECTS = timedelta(days=365)
IN_FULL = (Stage.ACTIVE, Stage.RECENT, Stage.ARCHIVED, Stage.DREAM)  # What counts against the budget.


@dataclass(frozen=True, kw_only=True)
class Limits:
    recent_after_days: int
    archive_after_days: int
    compress_after_days: int
    compress_min_count: int
    prune_after_days: int
    memory_budget: int
    protected_confidence: float
    dream_idle_minutes: int


class Protection(TextChoices):
    KEPT = "kept", _("Someone chose to keep it")
    MILESTONE = "milestone", _("It is a milestone")
    EVENT = "event", _("It is an event, so it stays in full and takes no place in the budget")
    CONFIDENT_FACT = "confident_fact", _("It is a high-confidence fact")
    SEVERE_LESSON = "severe_lesson", _("It is a high-severity lesson")
    RECALLED = "recalled", _("It was recalled in the last 30 days")


@dataclass(frozen=True)
class Outlook:
    protection: Protection | None = None
    protected_until: datetime | None = None  # With a protection, None means for good.
    next_stage: Stage | None = None  # If nobody uses it meanwhile.
    next_at: datetime | None = None


def protection_of(memory: Memory, limits: Limits, now: datetime) -> tuple[Protection | None, datetime | None]:
    """Returns the protection that lasts longest, and its end."""
    if memory.kept:
        return Protection.KEPT, None
    if memory.kind == Kind.EVENT:
        return Protection.EVENT, None
    if memory.kind == Kind.MILESTONE:
        return Protection.MILESTONE, None
    if memory.kind == Kind.FACT and memory.confidence >= limits.protected_confidence:
        return Protection.CONFIDENT_FACT, None
    ends = {}
    if memory.kind == Kind.LESSON and memory.severity == Memory.Severity.HIGH:
        ends[Protection.SEVERE_LESSON] = max(memory.created_at, min(memory.last_said_at, now)) + SEVERITY_PROTECTS
    if memory.recalled_at:
        ends[Protection.RECALLED] = memory.recalled_at + RECALL_PROTECTS
    holding = [(protection, end) for protection, end in ends.items() if end > now]
    return max(holding, key=lambda entry: entry[1]) if holding else (None, None)


def stays_active(memory: Memory) -> bool:
    """A count or a sum over any stretch of years needs every event that is in force, as it was said."""
    return memory.kept or (memory.kind == Kind.EVENT and memory.status == Memory.Status.ACCEPTED)


def is_protected(memory: Memory, limits: Limits, now: datetime) -> bool:
    return protection_of(memory, limits, now)[0] is not None


def outlook(memory: Memory, limits: Limits, now: datetime) -> Outlook:
    """Compression by age also waits for enough memories of a kind and category. Other triggers may come sooner."""
    protection, until = protection_of(memory, limits, now)
    if memory.status != Memory.Status.ACCEPTED:
        at = pruned_at(memory, limits)
        return Outlook(protection, until, Stage.PRUNED if at else None, at and max(at, now))
    if back := _revived_stage(memory, protected=protection is not None):
        return Outlook(protection, until, back, now)
    step = _next_step(memory, limits)
    if step is None or stays_active(memory) or (protection and not until and step[0] != Stage.RECENT):
        return Outlook(protection, until)
    stage, at = step
    return Outlook(protection, until, stage, max(at, until if until and stage != Stage.RECENT else now))


def pruned_at(memory: Memory, limits: Limits) -> datetime | None:
    """Only what was both long unused and corrected is ever pruned."""
    if memory.status != Memory.Status.SUPERSEDED or memory.stage != Stage.COMPRESSED or memory.kept:
        return None
    return max(memory.staged_at, memory.ended_at or memory.staged_at) + timedelta(limits.prune_after_days)


def plan(memories: Sequence[Memory], limits: Limits, now: datetime) -> list[tuple[Memory, Stage]]:
    """Returns the moves that a space's accepted memories are owed now. After them, none is owed."""
    stages = {memory: _stage_by_age(memory, limits, now) for memory in memories}
    free = [
        memory
        for memory, stage in stages.items()
        if stage in (Stage.ACTIVE, Stage.RECENT, Stage.ARCHIVED) and not is_protected(memory, limits, now)
    ]
    old = [memory for memory in free if now - memory.touched_at >= timedelta(limits.compress_after_days)]
    gathered = Counter((memory.category_id, memory.kind) for memory in old)
    for memory in old:
        if gathered[memory.category_id, memory.kind] >= limits.compress_min_count:
            stages[memory] = Stage.COMPRESSED
    used = sum(stage in IN_FULL and memory.kind != Kind.EVENT for memory, stage in stages.items())
    if (excess := used - limits.memory_budget) > 0:
        left = (memory for memory in free if stages[memory] != Stage.COMPRESSED)
        for memory in sorted(left, key=lambda memory: _worth(memory, now))[:excess]:
            stages[memory] = Stage.COMPRESSED
    return [(memory, stage) for memory, stage in stages.items() if stage != memory.stage]


def _stage_by_age(memory: Memory, limits: Limits, now: datetime) -> Stage:
    protected, stage = is_protected(memory, limits, now), Stage(memory.stage)
    stage = _revived_stage(memory, protected=protected) or stage
    idle = now - memory.touched_at
    if stage == Stage.ACTIVE and not stays_active(memory) and idle >= timedelta(limits.recent_after_days):
        stage = Stage.RECENT
    if stage == Stage.RECENT and not protected and idle >= timedelta(limits.archive_after_days):
        stage = Stage.ARCHIVED
    return stage


def _revived_stage(memory: Memory, *, protected: bool) -> Stage | None:
    if memory.stage == Stage.ACTIVE:
        return None
    if stays_active(memory) or (memory.recalled_at and memory.recalled_at > memory.staged_at):
        return Stage.ACTIVE
    if protected and memory.stage != Stage.RECENT:
        return Stage.RECENT
    # What is in force is never pruned. It can arrive so: by an import, or when its correction is withdrawn.
    return Stage.COMPRESSED if memory.stage == Stage.PRUNED else None


def _next_step(memory: Memory, limits: Limits) -> tuple[Stage, datetime] | None:
    steps: dict[str, tuple[Stage, datetime]] = {
        Stage.ACTIVE: (Stage.RECENT, memory.touched_at + timedelta(limits.recent_after_days)),
        Stage.RECENT: (Stage.ARCHIVED, memory.touched_at + timedelta(limits.archive_after_days)),
        Stage.ARCHIVED: (Stage.COMPRESSED, memory.touched_at + timedelta(limits.compress_after_days)),
    }
    return steps.get(memory.stage)


def _worth(memory: Memory, now: datetime) -> tuple[float, datetime]:
    uses = memory.times_said - 1 + memory.times_recalled
    return importance(memory.kind, uses=uses, idle=now - memory.touched_at), memory.touched_at
