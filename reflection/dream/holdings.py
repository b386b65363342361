from collections.abc import Collection, Iterable
from uuid import UUID

from memory.identity import access, data_policy
from memory.identity.access import Actor
from memory.identity.models.spaces import Space
from memory.memories.models import Memory
from reflection.dream.erasing import forget
from reflection.dream.models import Dream, DreamChange, DreamSource

_LOG = "A log. The results and their sources are memories, and exported as such."

data_policy.hold(Dream, erased_with="space", left_out_of_export=_LOG)
data_policy.hold(DreamChange, erased_with="dream__space", left_out_of_export=_LOG)
data_policy.hold(DreamSource, erased_with="change__dream__space", left_out_of_export=_LOG)
data_policy.before_memories_are_erased(forget)


@data_policy.finds_origins
def sources_of_results(space: Space, memory_ids: Collection[UUID]) -> Iterable[UUID]:
    return Memory.objects.filter(distilled_into__in=memory_ids).values_list("id", flat=True)


@data_policy.counts_pending
def unfinished_runs(actor: Actor) -> int:
    return access.readable(actor, Dream).filter(finished_at=None).count()
