"""The job `dream` starts runs, and `consolidate` carries out those that anyone started."""

from collections.abc import Iterable
from datetime import timedelta
from uuid import UUID

from django.db.models import Exists, OuterRef, Q, QuerySet
from django.utils import timezone

from memory.conversations.models import Thread
from memory.identity import access
from memory.identity.access import Actor
from memory.identity.models import Space
from memory.jobs import runner
from memory.jobs.definitions import Run
from memory.memories.models import Memory
from reflection.dream import planning, running
from reflection.dream.models import Dream
from reflection.lifecycle.thresholds import limits_of


def unfinished() -> QuerySet[Dream]:
    return Dream.objects.filter(finished_at=None)


def spaces_to_dream(forced: bool) -> Iterable[UUID]:
    memories = planning.mergeable() if forced else _newly_archived()
    return [
        space_id for space_id in memories.values_list("space_id", flat=True).distinct() if forced or _is_idle(space_id)
    ]


def dream(run: Run) -> bool:
    """A scheduled run goes on by itself. A forced one is seen through, so that the command ends with it."""
    trigger = Dream.Trigger.MANUAL if run.forced else Dream.Trigger.SCHEDULE
    own = unfinished().filter(space_id=run.unit, trigger=trigger, user=None, dry_run=False, undone_at=None)
    is_due = run.forced or _newly_archived().filter(space_id=run.unit).exists()
    if is_due and not own.exists() and Space.objects.filter(id=run.unit).exists():
        Dream.objects.create(space_id=run.unit, trigger=trigger)
    if not run.forced:
        runner.wake(running.JOB, run.unit)
        return False
    runner.run_slice(running.JOB, run.unit, counts=run.counts)
    return own.exists()


def spaces_dreaming(forced: bool) -> Iterable[UUID]:
    return unfinished().values_list("space_id", flat=True).distinct()


def consolidate(run: Run) -> bool:
    waiting = unfinished().filter(space_id=run.unit)
    # An undo needs no language model, so it never waits behind a run that does.
    if first := waiting.select_related("space").order_by("undone_at", "created_at").first():
        running.advance(first, run.counts)
    return waiting.exists()


def _newly_archived() -> QuerySet[Memory]:
    seen = Dream.objects.filter(
        ~Q(status=Dream.Status.FAILED), space=OuterRef("space"), dry_run=False, created_at__gte=OuterRef("staged_at")
    )
    return planning.mergeable().filter(~Exists(seen), stage=Memory.Stage.ARCHIVED)


def _is_idle(space_id: UUID) -> bool:
    since = timezone.now() - timedelta(minutes=limits_of(space_id).dream_idle_minutes)
    in_use = Memory.objects.filter(space_id=space_id, touched_at__gt=since).exclude(method=Memory.Method.DREAM)
    return not (in_use.exists() or Thread.objects.filter(space_id=space_id, written_at__gt=since).exists())


def unfinished_runs(actor: Actor) -> int:
    return access.readable(actor, Dream).filter(finished_at=None).count()
