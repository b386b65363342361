"""Finds the sources that only say in other words what a fuller one says, and keeps that finding in their history."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from datetime import UTC
from uuid import UUID

from memory.language.dates import find_periods
from memory.memories.ledger import Ledger
from memory.memories.models import Memory, MemoryChange
from reflection.dream.losslessness import fullness, keeps_details
from reflection.hearing.retellings import SAME
from reflection.reader import loading
from reflection.reader.model import Reader

Reason = MemoryChange.Reason
# This maps a wording to the next fuller one. Each one further along that chain says all that it says, too.
Fuller = Mapping[UUID, UUID]

# The judge reads only the start of a longer pair, and so can't vouch for the rest.
LONGEST_PAIR = 400  # In bytes.


def find_fuller(memories: Sequence[Memory]) -> Fuller:
    """Call it outside the ledger. It asks the judge at most once about each pair."""
    if not (reader := loading.get()):
        return {}
    ranked = sorted(memories, key=lambda memory: (fullness(memory.text), memory.at), reverse=True)
    fuller: dict[UUID, UUID] = {}
    for place, memory in enumerate(ranked):
        saying = [other.id for other in ranked[:place] if _says_all_of(reader, other, memory)]
        # Taking the least full gives the longest chain, which holds whichever source leaves the result.
        if nearest := next((each for each in reversed(saying) if set(_chain(each, fuller)) <= set(saying)), None):
            fuller[memory.id] = nearest
    return fuller


def fullest(memories: Sequence[Memory], fuller: Fuller) -> list[Memory]:
    """Leaves out each wording that has a fuller one among the memories."""
    present = {memory.id for memory in memories}
    return [memory for memory in memories if present.isdisjoint(_chain(memory.id, fuller))]


def record(ledger: Ledger, sources: Sequence[Memory], fuller: Fuller) -> None:
    """Call it just after the merge. The history can be read under the ledger, and travels in an export."""
    by_id = {source.id: source for source in sources}
    for source_id, fuller_id in fuller.items():
        ledger.change(by_id[source_id], Reason.COMPRESSED, cause=by_id[fuller_id])


def recorded(result_ids: Collection[UUID]) -> Fuller:
    """Returns what the merges found, also of the sources that have left since."""
    merges = MemoryChange.objects.filter(cause__in=result_ids, reason=Reason.DISTILLED)
    merged = set(merges.values_list("memory_id", "version"))
    found = MemoryChange.objects.filter(memory__in=[source_id for source_id, _ in merged], reason=Reason.COMPRESSED)
    return {
        source_id: fuller_id
        for source_id, version, fuller_id in found.values_list("memory_id", "version", "cause_id")
        if fuller_id and (source_id, version - 1) in merged
    }


def _chain(memory_id: UUID, fuller: Fuller) -> Iterator[UUID]:
    left = dict(fuller)  # An imported history could hold a loop.
    while memory_id in left:
        yield (memory_id := left.pop(memory_id))


def _says_all_of(reader: Reader, full: Memory, other: Memory) -> bool:
    if len((full.text + other.text).encode()) > LONGEST_PAIR or not keeps_details(full.text, other.text):
        return False
    # To the judge, later words are the same when they add nothing.
    return _days(other) <= _days(full) and reader.judge(full.text, other.text).same >= SAME


def _days(memory: Memory) -> set[tuple[object, object]]:
    """Said on two days, "tomorrow" is two days."""
    said_at = memory.at.astimezone(memory.author.zone if memory.author else UTC)
    return {(period.start, period.end) for period in find_periods(memory.text, said_at)}
