"""A corpus holds the passages of one or more spaces, and knows how they follow one another in conversations."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, fields, replace
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from memory.ai.encoders.base import Floats
from memory.index.entries import PIECE_BITS, Trait
from memory.language.terms import term_key
from memory.search.ranking.segment import Mask, Rows, Segment, build, merge

# After a silence of this many seconds, a conversation starts a new sitting.
SITTING_GAP = 3 * 3600

Integers = NDArray[np.int32]


@dataclass(frozen=True)
class Layout:
    """A layout has a column for each fact and a row for each passage."""

    id: NDArray[np.int64]
    at: NDArray[np.int64]
    traits: Integers
    length: Integers
    first_day: Integers
    last_day: Integers
    embedded: Mask
    alive: Mask
    # These are distances in rows, so that layouts can be joined end to end. A distance of 0 means that there is none.
    to_previous: Integers
    to_next: Integers
    to_sitting: Integers  # The first passage of its sitting.
    to_source: Integers  # The first piece of its message or note.
    split: Mask  # Its message or note has other pieces.


@dataclass(frozen=True)
class Postings:
    """Postings say where a list of terms occurs, with a row for each pair of a term and a passage."""

    terms: Rows
    rows: Rows
    counts: Floats


@dataclass(frozen=True, eq=False)
class Corpus:
    segments: tuple[Segment, ...]
    layout: Layout

    def __len__(self) -> int:
        return len(self.layout.id)

    @cached_property
    def offsets(self) -> list[int]:
        return np.cumsum([0, *map(len, self.segments)]).tolist()  # type: ignore[no-any-return]

    @cached_property
    def size(self) -> int:
        return sum(segment.size for segment in self.segments) + sum(a.nbytes for a in vars(self.layout).values())

    @cached_property
    def count(self) -> int:
        return int(np.count_nonzero(self.layout.alive))

    @cached_property
    def mean_length(self) -> float:
        return max(float(self.layout.length.sum(where=self.layout.alive)) / max(self.count, 1), 1)

    def postings(self, terms: Sequence[str]) -> Postings:
        keys = np.array([term_key(term) for term in terms], np.uint64)
        numbers, rows, counts = [], [np.empty(0, np.intp)], [np.empty(0, np.uint8)]
        for segment, offset in zip(self.segments, self.offsets, strict=False):
            for number, span in segment.postings(keys):
                numbers.append(number)
                rows.append(segment.rows[span] + np.intp(offset))
                counts.append(segment.counts[span])
        repeated = np.repeat(np.array(numbers, np.intp), [len(some) for some in rows[1:]])
        joined = np.concatenate(rows)
        alive = self.layout.alive[joined] if self.count < len(self) else slice(None)
        return Postings(repeated[alive], joined[alive], np.concatenate(counts)[alive].astype(np.float32))

    def holding_any(self, terms: Sequence[str]) -> Mask:
        mask = np.zeros(len(self), np.bool_)
        mask[self.postings(terms).rows] = True
        return mask

    def slots(self, rows: Rows) -> Rows:
        """Gives each passage its place among `rows`, or `len(rows)` if it isn't there."""
        slots = np.full(len(self), len(rows), np.intp)
        slots[rows] = np.arange(len(rows))
        return slots

    def turns_before(self, rows: Rows, count: int) -> Rows:
        """Returns `rows`, then the turn before each, and so on. A sitting's first turn stands for any before it."""
        turns = [rows]
        for _ in range(count):
            turns.append(turns[-1] + self.layout.to_previous[turns[-1]])
        return np.array(turns)

    def best_in_sitting(self, rows: Rows, values: Floats) -> Floats:
        """Gives each of `rows` the highest value among those of them that share its sitting."""
        sittings = np.unique(rows + self.layout.to_sitting[rows], return_inverse=True)[1]
        highest = np.full(len(rows), -np.inf, np.float32)
        np.maximum.at(highest, sittings, values)
        return highest[sittings]

    def with_trait(self, traits: int) -> Mask:
        return self.layout.traits & int(traits) != 0  # type: ignore[no-any-return]

    def agreement(self, vector: Floats) -> NDArray[np.int16]:
        return np.concatenate([segment.agreement(vector) for segment in self.segments])

    def vectors(self, rows: Rows, width: int) -> Floats:
        """The rows must be in ascending order. A passage with no vector of this width gets zeros."""
        vectors = np.zeros((len(rows), width), np.float32)
        ends = np.searchsorted(rows, self.offsets).tolist()
        for segment, offset, start, end in zip(self.segments, self.offsets, ends, ends[1:], strict=False):
            if segment.vectors.shape[1] == width:
                own = rows[start:end] - offset
                vectors[start:end] = segment.vectors[own]
                vectors[start:end] *= segment.scales[own, None]
        return vectors

    def without(self, passages: Mask) -> "Corpus":
        """Returns the same rows, in which these passages neither match nor count towards a word's rarity."""
        return replace(self, layout=replace(self.layout, alive=self.layout.alive & ~passages))

    def changed(self, *, added: Sequence[Segment] = (), removed: Iterable[int] = ()) -> "Corpus":
        """Returns a new corpus, in which an added passage replaces the one with its id."""
        gone = np.concatenate([np.fromiter(removed, np.int64), *(segment.columns["id"] for segment in added)])
        alive = self.layout.alive & ~np.isin(self.layout.id, gone)
        parts = list(zip(self.segments, np.split(alive, self.offsets[1:-1]), strict=True))
        parts += [(segment, np.ones(len(segment), np.bool_)) for segment in added]
        return _arrange(_compact(parts))


def empty() -> Corpus:
    return _arrange([(build([]), np.ones(0, np.bool_))])


def join(corpora: Sequence[Corpus]) -> Corpus:
    corpora = [corpus for corpus in corpora if corpus.count]
    if len(corpora) < 2:
        return corpora[0] if corpora else empty()
    columns = [np.concatenate([getattr(corpus.layout, field.name) for corpus in corpora]) for field in fields(Layout)]
    return Corpus(tuple(segment for corpus in corpora for segment in corpus.segments), Layout(*columns))


def _compact(parts: list[tuple[Segment, Mask]]) -> list[tuple[Segment, Mask]]:
    """Keeps each segment several times the size of all after it, so there are few and a write seldom moves many."""
    later = sum(len(segment) for segment, _ in parts)
    for number, (segment, alive) in enumerate(parts):
        later -= len(segment)
        if len(segment) <= 4 * later or alive.sum() < 0.7 * len(segment):
            merged = merge(parts[number:])
            return [*parts[:number], (merged, np.ones(len(merged), np.bool_))]
    return parts


def _arrange(parts: list[tuple[Segment, Mask]]) -> Corpus:
    segments = tuple(segment for segment, _ in parts)
    alive = np.concatenate([mask for _, mask in parts])
    column = {
        name: np.concatenate([s.columns[name] for s in segments]) for name in segments[0].columns.dtype.names or ()
    }
    thread, position, at = column.pop("thread"), column.pop("position"), column["at"]
    order = np.lexsort((position, thread))
    order = order[alive[order]]
    same_source = (np.diff(thread[order]) == 0) & (np.diff(position[order] >> PIECE_BITS) == 0)
    # System text and tool output are no part of the exchange between people.
    turns = order[column["traits"][order] & int(Trait.USER | Trait.ASSISTANT) != 0]
    linked = (np.diff(thread[turns]) == 0) & (np.abs(np.diff(at[turns])) <= SITTING_GAP)

    def distances(rows: Rows, targets: Rows) -> Integers:
        result = np.zeros(len(alive), np.int32)
        result[rows] = targets - rows
        return result

    # Every piece of a long message has the same neighbours: the end of the turn before, and the start of the next.
    same_message = linked & (np.diff(position[turns] >> PIECE_BITS) == 0)
    to_previous, to_next = np.zeros((2, len(alive)), np.int32)
    for to_neighbour, step in ((to_previous, 1), (to_next, -1)):
        rows, places = turns[::step], _run_starts(np.arange(len(turns)), same_message[::step])
        has_one = np.r_[False, linked[::step]][places]
        to_neighbour[rows[has_one]] = (rows[places - 1] - rows)[has_one]
    split = np.zeros(len(alive), np.bool_)
    split[order[:-1][same_source]] = split[order[1:][same_source]] = True
    layout = Layout(
        **column,
        embedded=np.concatenate([segment.scales > 0 for segment in segments]),
        alive=alive,
        to_previous=to_previous,
        to_next=to_next,
        to_sitting=distances(turns, _run_starts(turns, linked)),
        to_source=distances(order, _run_starts(order, same_source)),
        split=split,
    )
    return Corpus(segments, layout)


def _run_starts(rows: Rows, continues: Mask) -> Rows:
    """Gives each of `rows` the first row of the unbroken run that it is in."""
    starts = np.r_[True, ~continues][: len(rows)]
    return np.asarray(rows[starts][np.cumsum(starts) - 1], np.intp)
