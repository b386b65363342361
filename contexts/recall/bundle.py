"""Packs excerpts into a budget, best first. It does no I/O."""

from collections.abc import Hashable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from uuid import UUID
from zoneinfo import ZoneInfo

from contexts.packing.blocks import Block, Wrapper, block, join, wrapper
from contexts.recall.excerpts import Excerpt, conversation_wrapper, write

_RECALL = wrapper("recall")
_GAP = block("…")
_BARE = Wrapper(Block(), Block())
# A stump shorter than this says too little to be worth its wrapper.
_SHORTEST_CUT = 20


@dataclass(frozen=True)
class Candidate:
    excerpt: Excerpt
    beside: UUID | None = None  # The hit that it gives context to, and is useless without.


@dataclass(frozen=True)
class Bundle:
    block: Block
    excerpts: Sequence[Excerpt]  # Best first.
    truncated: bool  # A hit didn't fit.


@dataclass
class _Source:
    """A source is a note, a memory or one day of a conversation, whose turns share a wrapper in the order spoken."""

    wrapper: Wrapper
    turns: dict[int, Block] = field(default_factory=dict)
    tokens: int = 0

    def overhead(self, sequence: int) -> int:
        """Returns what one more turn costs besides its own text."""
        if not self.turns:
            return self.wrapper.tokens
        return _GAP.tokens * (1 - (sequence - 1 in self.turns) - (sequence + 1 in self.turns))

    def blocks(self) -> Iterator[Block]:
        for place, sequence in enumerate(sorted(self.turns)):
            # Unmarked, a "yes" would seem to answer whatever stands above it.
            if place and sequence - 1 not in self.turns:
                yield _GAP
            yield self.turns[sequence]


def pack(candidates: Sequence[Candidate], *, max_tokens: int, zone: ZoneInfo) -> Bundle:
    """What doesn't fit is passed over for something smaller. No source takes over half, unless it is the only one."""
    room = max_tokens - _RECALL.tokens
    keys = [_key(candidate.excerpt, zone) for candidate in candidates]
    rivals = {key for key, candidate in zip(keys, candidates, strict=True) if not candidate.beside}
    share = max_tokens // 2 if len(rivals) > 1 else room
    sources: dict[Hashable, _Source] = {}
    taken: dict[UUID, Excerpt] = {}
    for key, candidate in zip(keys, candidates, strict=True):
        excerpt = candidate.excerpt
        if excerpt.id in taken or (candidate.beside and candidate.beside not in taken):
            continue
        source = sources.get(key) or _Source(conversation_wrapper(excerpt, zone) if excerpt.thread_id else _BARE)
        overhead = source.overhead(excerpt.sequence)
        allowed = min(room, share - source.tokens) - overhead
        written = write(excerpt, zone)
        if excerpt.shorter and written.tokens > allowed:
            excerpt = replace(excerpt, text=excerpt.shorter)
            written = write(excerpt, zone)
        # An excerpt that could never fit whole is cut. The best one gets all the room rather than be left out.
        if written.tokens > share - overhead and not source.turns:
            excerpt = (
                _cut(excerpt, allowed, zone) or (None if taken else _cut(excerpt, room - overhead, zone)) or excerpt
            )
            written = write(excerpt, zone)
        if written.tokens > (allowed if taken else room - overhead):
            continue
        taken[excerpt.id], sources[key], source.turns[excerpt.sequence] = excerpt, source, written
        source.tokens += overhead + written.tokens
        room -= overhead + written.tokens
    whole = _RECALL.around(source.wrapper.around([join(source.blocks())]) for source in sources.values())
    truncated = any(not each.beside and each.excerpt.id not in taken for each in candidates)
    return Bundle(whole, list(taken.values()), truncated)


def _key(excerpt: Excerpt, zone: ZoneInfo) -> Hashable:
    return (excerpt.thread_id, excerpt.day(zone)) if excerpt.thread_id else excerpt.id


def _cut(excerpt: Excerpt, tokens: int, zone: ZoneInfo) -> Excerpt | None:
    length = len(excerpt.text)
    while (cost := write(excerpt, zone).tokens) > tokens:
        length = min(length * 9 // 10, length * tokens // cost)
        if length < _SHORTEST_CUT:
            return None
        excerpt = replace(excerpt, text=f"{excerpt.text[:length].rstrip()}…")
    return excerpt
