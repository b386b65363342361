"""Selects the memories that recall may give without searching for them. The filters mean what they do in a search."""

from django.db.models import Exists, F, OuterRef, Q, QuerySet, Subquery
from pgvector import HalfVector
from pgvector.django import CosineDistance

from memory.ai import embedder
from memory.ai.likeness import vector_of
from memory.identity import access
from memory.identity.access import Actor
from memory.identity.models import Project
from memory.index.models import Passage
from memory.memories.models import Memory, MemoryChange
from memory.search.filters import Filters

Status = Memory.Status


def recallable_memories(actor: Actor, filters: Filters, project: Project | None) -> QuerySet[Memory]:
    """Those that have ended are among them. A Dream result is left to its sources, unless it was edited."""
    if filters.role or (filters.kinds and "memory" not in filters.kinds):
        return Memory.objects.none()
    given = {
        "space": filters.space and access.readable_space(actor, filters.space),
        "at__gte": filters.since,
        "at__lte": min(filter(None, (filters.until, filters.as_of)), default=None),
        "speaker__iexact": filters.speaker,
        "metadata__contains": filters.metadata,
    }
    memories = access.readable(actor, Memory).filter(**{name: value for name, value in given.items() if value})
    memories = memories.filter(status__in=[Status.ACCEPTED, Status.SUPERSEDED], category__muted=False)
    memories = memories.exclude(stage=Memory.Stage.PRUNED)
    memories = memories.filter(~Q(method=Memory.Method.DREAM) | _was_edited("id"), ~_was_edited("distilled_into"))
    return memories.filter(_in_scope(filters.data_source, project)).defer("lookup_keys")


def in_force(filters: Filters) -> Q:
    return Q(status=Status.ACCEPTED) | (Q(ended_at__gt=filters.as_of) if filters.as_of else Q())


def nearest_first(memories: QuerySet[Memory], words: str) -> QuerySet[Memory]:
    """Those that have no vector yet come first, since they may be anywhere."""
    if (vector := vector_of(words)) is None:
        return memories.order_by("-at", "id")
    distance = Subquery(_vectors().values(distance=CosineDistance("embedding", HalfVector(vector)))[:1])
    return memories.alias(distance=distance).order_by(F("distance").asc(nulls_first=True), "-at", "id")


def are_embedded(memories: QuerySet[Memory], words: str) -> bool:
    return vector_of(words) is not None and not memories.filter(~Exists(_vectors())).exists()


def _vectors() -> QuerySet[Passage]:
    return Passage.objects.filter(memory=OuterRef("id"), start=0, embedded_by=embedder.describe() or "-")


def _was_edited(field: str) -> Exists:
    return Exists(MemoryChange.objects.filter(memory=OuterRef(field), reason=MemoryChange.Reason.EDITED))


def _in_scope(data_source: str, project: Project | None) -> Q:
    if not (data_source or project):
        return Q()
    belongs, fits = Q(data_source="", project=None), Q()
    if data_source:
        belongs, fits = belongs | Q(data_source=data_source), Q(data_source__in=["", data_source])
    if project:
        belongs, fits = belongs | Q(project=project), fits & (Q(project=None) | Q(project=project))
    return belongs & fits
