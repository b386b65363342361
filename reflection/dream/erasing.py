"""Takes the words of memories that are about to be erased out of all that Dream made of them."""

from collections.abc import Collection, Iterable
from uuid import UUID

from django.db.models import Q

from memory.identity.models import Space
from memory.memories.ledger import open_ledger
from memory.memories.models import Memory, MemoryChange
from reflection.dream import results
from reflection.dream.models import DreamChange, DreamSource

Reason = MemoryChange.Reason


def forget(space: Space, memory_ids: Collection[UUID]) -> None:
    """Call it first in the transaction that erases the memories. With a result, `memory_ids` must hold its sources."""
    with open_ledger(space) as ledger:
        logged = DreamSource.objects.filter(memory__in=memory_ids).values("change")
        DreamChange.objects.filter(Q(id__in=logged) | Q(result__in=memory_ids), dream__space=space).update(text="")
        # A result that one of them has left since still has its words in the history.
        merges = MemoryChange.objects.filter(memory__in=memory_ids, reason=Reason.DISTILLED)
        made = list(Memory.objects.filter(id__in=merges.values("cause")).exclude(id__in=memory_ids))
        Memory.objects.filter(id__in=memory_ids).update(distilled_into=None)
        for result in made:
            if results.rebuild(ledger, result):
                result.history.update(text=result.text)
            else:
                results.release_all(ledger, result, Reason.RELEASED)
                results.delete_result(ledger, result)


def sources_of_results(space: Space, memory_ids: Collection[UUID]) -> Iterable[UUID]:
    return Memory.objects.filter(distilled_into__in=memory_ids).values_list("id", flat=True)
