"""Fits candidates into batches within a round's limits."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from contexts.evidence.candidates import Candidate

BATCH_SIZE = 12
_BATCH_BYTES = 20_000


@dataclass(frozen=True)
class Batches:
    batches: list[list[Candidate]]
    bytes: int


def fit(
    candidates: Sequence[Candidate],
    *,
    size: Callable[[Candidate], int],
    overhead: int,
    max_candidates: int,
    max_batches: int,
    max_bytes: int,
) -> Batches:
    """In order. One that is too large is passed over, and never cut: a verdict on half a text would mislead."""
    batches: list[list[Candidate]] = []
    taken = total = in_batch = 0
    for candidate in candidates:
        if taken == max_candidates:
            break
        needs = size(candidate)
        opens = not batches or len(batches[-1]) == BATCH_SIZE or in_batch + needs > _BATCH_BYTES
        cost = needs + overhead * opens
        if total + cost > max_bytes or len(batches) + opens > max_batches:
            continue
        if opens:
            batches.append([])
            in_batch = 0
        batches[-1].append(candidate)
        taken, total, in_batch = taken + 1, total + cost, in_batch + needs
    return Batches(batches, total)
