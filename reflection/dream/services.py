"""Starts, reads and undoes Dream runs."""

from collections import Counter

from django.db import transaction
from django.db.models import Count, OuterRef, Prefetch, Q, QuerySet, Subquery
from django.utils import timezone
from django.utils.translation import gettext as _

from memory.core.errors import Conflict
from memory.identity import access, audit
from memory.identity.access import Actor, Reference
from memory.jobs import runner
from memory.memories.ledger import open_ledger
from memory.memories.models import MemoryChange
from reflection.dream import running
from reflection.dream.models import Dream, DreamChange, DreamSource

Outcome = DreamChange.Outcome

CHANGES_IN_A_LIST = 20
_MADE = (Outcome.APPLIED, Outcome.PROPOSED, Outcome.UNDONE)
_NOT_MADE = (Outcome.REFUSED, Outcome.SKIPPED)


def start_dream(actor: Actor, *, space: Reference | None = None, dry_run: bool = False) -> Dream:
    """Queues a run over every unprotected memory of the space, whatever its stage."""
    return _start(actor, space, Dream.Trigger.MANUAL, dry_run)


def tidy(actor: Actor, *, space: Reference | None = None, dry_run: bool = False) -> Dream:
    """Ages the space's memories, dreams, and compresses those archived ones that found no group."""
    return _start(actor, space, Dream.Trigger.TIDY, dry_run)


def all_dreams(actor: Actor) -> QuerySet[Dream]:
    counts = {
        f"{name}_count": Count("log", filter=Q(log__outcome__in=outcomes))
        for name, outcomes in (("change", _MADE), ("refusal", _NOT_MADE), ("waiting", [Outcome.WAITING]))
    }
    dreams: QuerySet[Dream] = access.readable(actor, Dream).annotate(**counts)
    return dreams.select_related("space", "user").order_by("-created_at", "id")


def list_dreams(actor: Actor, *, space: Reference | None = None) -> QuerySet[Dream]:
    dreams = all_dreams(actor).filter(space=access.readable_space(actor, space)) if space else all_dreams(actor)
    return _with_log(dreams, CHANGES_IN_A_LIST)


def get_dream(actor: Actor, *, dream_id: Reference) -> Dream:
    return access.get(_with_log(all_dreams(actor), None), dream_id)


def list_changes(actor: Actor, *, dream_id: Reference) -> QuerySet[DreamChange]:
    return _log().filter(dream=access.get_readable(actor, Dream, dream_id)).exclude(outcome=Outcome.WAITING)


def undo_dream(actor: Actor, *, dream_id: Reference) -> Dream:
    """A run that is under way stops. What a few seconds don't undo, the worker does."""
    dream = access.get_writable(actor, Dream, dream_id)
    if dream.dry_run:
        raise Conflict(_("A dry run changed nothing, so there is nothing to undo."))
    with open_ledger(dream.space):
        again = {"undone_at": timezone.now(), "status": Dream.Status.RUNNING, "finished_at": None}
        if Dream.objects.filter(id=dream.id, undone_at=None).update(**again):
            dream.log.filter(outcome=Outcome.WAITING).update(outcome=Outcome.SKIPPED)
            audit.record(actor, "dream.undo", dream)
    dream.refresh_from_db()
    if not dream.finished_at:
        running.advance(dream, Counter())
        runner.wake(running.JOB, dream.space_id)
    return get_dream(actor, dream_id=dream.id)


@transaction.atomic
def _start(actor: Actor, space: Reference | None, trigger: str, dry_run: bool) -> Dream:
    home = access.writable_space(actor, space)
    wanted = {"space": home, "user": actor.user, "trigger": trigger, "dry_run": dry_run}
    # Pressing twice queues one run.
    dream = Dream.objects.filter(status=Dream.Status.QUEUED, **wanted).first() or Dream.objects.create(**wanted)
    audit.record(actor, "dream.start", dream)
    runner.wake(running.JOB, home.id)
    return get_dream(actor, dream_id=dream.id)


def _log() -> QuerySet[DreamChange]:
    then = MemoryChange.objects.filter(memory=OuterRef("memory"), version=OuterRef("version"))
    sources = DreamSource.objects.annotate(text=Subquery(then.values("text"))).order_by("memory__at", "memory")
    return DreamChange.objects.prefetch_related(Prefetch("sources", sources))


def _with_log(dreams: QuerySet[Dream], most: int | None) -> QuerySet[Dream]:
    return dreams.prefetch_related(
        Prefetch("log", _log().filter(outcome__in=_MADE)[:most], to_attr="changes"),
        Prefetch("log", _log().filter(outcome__in=_NOT_MADE)[:most], to_attr="refusals"),
    )
