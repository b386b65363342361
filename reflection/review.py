"""People accept or reject the memories that wait for review, and say whether the doubted ones still hold."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date, datetime, time, timedelta

from django.db import transaction
from django.db.models import Count, Exists, OuterRef, Q, QuerySet
from django.db.models.functions import TruncDate
from django.utils import timezone
from django.utils.translation import gettext as _

from memory.core.errors import Invalid
from memory.identity import access
from memory.identity.access import Actor, Reference
from memory.memories import doubts, services, verdicts
from memory.memories.models import Memory

MOST_AT_ONCE = 500

_DOUBTED = services.IN_FORCE & Q(doubted_by__isnull=False)
# Later words are decided on beside the memory that they doubt.
_WAITING = Q(status=Memory.Status.PENDING) & ~Exists(Memory.objects.filter(_DOUBTED, doubted_by=OuterRef("id")))


@dataclass(frozen=True)
class Reviewed:
    accepted: int
    rejected: int


def list_inbox(actor: Actor) -> QuerySet[Memory]:
    """Lists the memories that wait for review in the spaces where the actor may decide."""
    return _with_quotes(access.writable(actor, Memory).filter(_WAITING))


def list_doubted(actor: Actor) -> QuerySet[Memory]:
    """Lists the memories that later words may have changed, in the spaces where the actor may decide."""
    doubted = access.writable(actor, Memory).filter(_DOUBTED).select_related("space", "author")
    return doubts.with_doubts(doubted).order_by("-doubted_by__at", "id")


def count_open(actor: Actor) -> int:
    return list_inbox(actor).count() + access.writable(actor, Memory).filter(_DOUBTED).count()


def list_lately_learned(actor: Actor) -> QuerySet[Memory]:
    """Lists the learned memories that came into force without a review."""
    learned = access.writable(actor, Memory).filter(services.IN_FORCE).exclude(method=Memory.Method.DIRECT)
    return _with_quotes(learned.filter(version=1))


@transaction.atomic
def review_memories(actor: Actor, *, accept: Sequence[Reference] = (), reject: Sequence[Reference] = ()) -> Reviewed:
    """Applies all verdicts or none. Memories are accepted in the order said, so that a correction finds its target."""
    if len(accept) + len(reject) > MOST_AT_ONCE:
        raise Invalid("accept", _("Review at most %(limit)s memories at once.") % {"limit": MOST_AT_ONCE})
    accepted, rejected = ({access.get_writable(actor, Memory, each) for each in ids} for ids in (accept, reject))
    if accepted & rejected:
        raise Invalid("reject", _("A memory can't be both accepted and rejected."))
    # Personal spaces first and then by id, which is the order in which sharing locks them.
    for memory in sorted(accepted | rejected, key=lambda each: (each.space.kind, each.space_id, each.at)):
        (verdicts.accept_memory if memory in accepted else verdicts.reject_memory)(actor, memory_id=memory.id)
    return Reviewed(len(accepted), len(rejected))


@transaction.atomic
def accept_as_edited(actor: Actor, *, memory_id: Reference, text: str, version: int | None = None) -> Memory:
    services.update_memory(actor, memory_id=memory_id, text=text, version=version)
    return verdicts.accept_memory(actor, memory_id=memory_id)


def count_new_by_day(actor: Actor, *, days: int) -> dict[date, int]:
    """Counts the memories that are in force or waiting, by the actor's day on which they were stored, oldest first."""
    first = timezone.localdate(timezone=actor.zone) - timedelta(days=days - 1)
    new = access.readable(actor, Memory).filter(
        status__in=[Memory.Status.ACCEPTED, Memory.Status.PENDING],
        created_at__gte=datetime.combine(first, time(), actor.zone),
    )
    counts = dict(new.annotate(day=TruncDate("created_at", tzinfo=actor.zone)).values_list("day").annotate(Count("id")))
    return {day: counts.get(day, 0) for day in (first + timedelta(days=number) for number in range(days))}


def _with_quotes(memories: QuerySet[Memory]) -> QuerySet[Memory]:
    related = memories.select_related("space", "author", "conflicts_with__author").prefetch_related("sources")
    return related.order_by("-created_at", "id")
