"""Finds the memories of a group that may not all be true. A merge would hide which of them came later."""

from collections.abc import Sequence
from itertools import combinations

from memory.memories.models import Memory
from reflection.dream.losslessness import in_conflict
from reflection.reader import loading

# Every two of a group are judged, so a faint chance of a change would turn up in most groups.
MAY_CONFLICT = 0.12


def contested(memories: Sequence[Memory]) -> set[Memory]:
    """Call it outside the ledger. Every pair is judged here, since hearing may not have compared the two."""
    reader = loading.get()
    in_order = sorted(memories, key=lambda memory: (memory.last_said_at, memory.created_at))
    found: set[Memory] = set()
    for earlier, later in combinations(in_order, 2):
        if in_conflict(earlier.text, later.text) or (
            reader and reader.judge(earlier.text, later.text).changed >= MAY_CONFLICT
        ):
            found |= {earlier, later}
    return found
