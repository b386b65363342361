"""Packs excerpts into a budget, best first. It does no I/O."""

from collections.abc import Hashable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from uuid import UUID
from zoneinfo import ZoneInfo

from contexts.packing.blocks import Block, Wrapper, block, join, wrapper
from contexts.recall.excerpts import Excerpt, conversation_wrapper, write
from contexts.recall.tallies import Tally, pack_tally

_RECALL = wrapper("recall")
_CHANGE = wrapper("change")
_GAP = block("…")
NOTHING = Block()
_BARE = Wrapper(NOTHING, NOTHING)
# A stump shorter than this says too little to be worth its wrapper.
_SHORTEST_CUT = 20
_NOTICE_SHARE = 4


@dataclass(frozen=True)
class Candidate:
    excerpt: Excerpt
    beside: UUID | None = None  # The hit that it gives context to, and is useless without.


@dataclass(frozen=True)
class Bundle:
    block: Block
    excerpts: Sequence[Excerpt]  # Best first.
    truncated: bool  # A hit didn't fit.
    repeats: Sequence[Excerpt] = ()  # These were left out, since a message or a memory that was given says the same.


@dataclass
class _Source:
    """A source is a note, a memory, a change or one day of a conversation. Its parts share a wrapper, in order."""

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


def pack(
    candidates: Sequence[Candidate],
    *,
    max_tokens: int,
    zone: ZoneInfo,
    tallies: Sequence[Tally] = (),
    notice: Block = NOTHING,
) -> Bundle:
    """What doesn't fit is passed over for something smaller. No source takes over half, unless it is the only one."""
    notice = notice if notice.tokens * _NOTICE_SHARE <= max_tokens else NOTHING
    room = max_tokens - _RECALL.tokens - notice.tokens
    tables: list[Block] = []
    taken: dict[UUID, Excerpt] = {}
    for tally in tallies:
        # What else was found, such as a target, keeps a little of the room.
        table, events = pack_tally(tally, max_tokens=room * 9 // 10 if candidates else room, zone=zone)
        tables, room, taken = [*tables, table], room - table.tokens, taken | {each.id: each for each in events}
    counted = [event for tally in tallies for event in tally.events]
    quoting = [each for each in counted if each.quotes]
    repeats: list[Excerpt] = []
    keys = [_key(candidate.excerpt, zone) for candidate in candidates]
    rivals = {key for key, candidate in zip(keys, candidates, strict=True) if not candidate.beside}
    share = max_tokens // 2 if len(rivals) > 1 else room
    sources: dict[Hashable, _Source] = {}
    for key, candidate in zip(keys, candidates, strict=True):
        excerpt = candidate.excerpt
        if excerpt.id in taken or (candidate.beside and candidate.beside not in taken):
            continue
        if _is_repeat(excerpt, quoting, taken):
            repeats.append(excerpt)
            continue
        source = sources.get(key) or _Source(_wrapper(excerpt, zone))
        overhead = source.overhead(excerpt.sequence)
        allowed = min(room, share - source.tokens) - overhead
        written = write(excerpt, zone)
        if excerpt.shorter and written.tokens > allowed:
            excerpt = replace(excerpt, text=excerpt.shorter)
            written = write(excerpt, zone)
        # An excerpt that could never fit whole is cut. The best one gets all the room rather than be left out.
        if written.tokens > share - overhead and not (source.turns or excerpt.written):
            excerpt = (
                _cut(excerpt, allowed, zone) or (None if taken else _cut(excerpt, room - overhead, zone)) or excerpt
            )
            written = write(excerpt, zone)
        if written.tokens > (allowed if taken else room - overhead):
            continue
        taken[excerpt.id], sources[key], source.turns[excerpt.sequence] = excerpt, source, written
        quoting += [excerpt] if excerpt.quotes else []
        source.tokens += overhead + written.tokens
        room -= overhead + written.tokens
    whole = _RECALL.around(
        [*tables, *(each.wrapper.around([join(each.blocks())]) for each in sources.values()), notice]
    )
    given = {*taken, *(each.id for each in repeats)}
    wanted = [*counted, *(each.excerpt for each in candidates if not each.beside)]
    return Bundle(whole, list(taken.values()), any(each.id not in given for each in wanted), repeats)


def _is_repeat(excerpt: Excerpt, quoting: Sequence[Excerpt], taken: dict[UUID, Excerpt]) -> bool:
    if excerpt.kind == "message":
        return any(memory.is_said_in(excerpt) for memory in quoting)
    return any(excerpt.is_said_in(taken[said]) for said, _quote in excerpt.quotes if said in taken)


def _wrapper(excerpt: Excerpt, zone: ZoneInfo) -> Wrapper:
    return conversation_wrapper(excerpt, zone) if excerpt.thread_id else _CHANGE if excerpt.change else _BARE


def _key(excerpt: Excerpt, zone: ZoneInfo) -> Hashable:
    return (excerpt.thread_id, excerpt.day(zone)) if excerpt.thread_id else excerpt.change or excerpt.id


def _cut(excerpt: Excerpt, tokens: int, zone: ZoneInfo) -> Excerpt | None:
    length = len(excerpt.text)
    while (cost := write(excerpt, zone).tokens) > tokens:
        length = min(length * 9 // 10, length * tokens // cost)
        if length < _SHORTEST_CUT:
            return None
        excerpt = replace(excerpt, text=f"{excerpt.text[:length].rstrip()}…")
    return excerpt
