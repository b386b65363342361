"""A segment holds a batch of passages as arrays: columns, postings lists and vectors. It never changes once built."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from memory.ai.encoders.base import Floats

Rows = NDArray[np.intp]
Mask = NDArray[np.bool_]


class Entry(NamedTuple):
    id: int
    thread: int
    position: int
    at: int  # Seconds since 1970.
    traits: int
    length: int
    first_day: int  # The days that its text speaks of, as ordinals; 0 for none.
    last_day: int
    terms: bytes
    vector: Floats | None


_COLUMNS = np.dtype(
    [(name, np.int64) for name in ("id", "thread", "position", "at")]
    + [(name, np.int32) for name in ("traits", "length", "first_day", "last_day")]
)


@dataclass(frozen=True)
class Segment:
    columns: NDArray[Any]
    # The postings of `keys[n]` are `rows` and `counts` from `starts[n]` up to `starts[n + 1]`.
    keys: NDArray[np.uint64]
    starts: Rows
    rows: NDArray[np.int32]
    counts: NDArray[np.uint8]
    # A vector is `vectors[n] * scales[n]`; a scale of 0 means that it has none yet.
    vectors: NDArray[np.int8]
    scales: Floats
    signs: NDArray[np.uint64]  # One bit a dimension, in a column for each passage.

    def __len__(self) -> int:
        return len(self.columns)

    @property
    def size(self) -> int:
        return sum(array.nbytes for array in vars(self).values())

    def postings(self, keys: NDArray[np.uint64]) -> list[tuple[int, slice]]:
        """Returns, for each of `keys` that is here, its place among them and where its postings are."""
        if not len(self.keys):
            return []
        places = np.minimum(np.searchsorted(self.keys, keys), len(self.keys) - 1)
        found = np.flatnonzero(self.keys[places] == keys)
        ends = zip(self.starts[places[found]].tolist(), self.starts[places[found] + 1].tolist(), strict=True)
        return [(number, slice(*span)) for number, span in zip(found.tolist(), ends, strict=True)]

    def agreement(self, vector: Floats) -> NDArray[np.int16]:
        """Counts the dimensions in which each passage's vector has the same sign, a quick stand-in for similarity."""
        agreed = np.zeros(len(self), np.int16)
        if self.vectors.shape[1] == len(vector):
            for stored, wanted in zip(self.signs, _signs(vector[None]), strict=True):
                agreed += np.bitwise_count(stored ^ ~wanted)
        return agreed


def build(entries: Sequence[Entry]) -> Segment:
    columns = np.array([entry[:8] for entry in entries], _COLUMNS)
    packed = np.frombuffer(b"".join(entry.terms for entry in entries), "<u8")
    rows = np.repeat(np.arange(len(entries), dtype=np.int32), [len(entry.terms) // 8 for entry in entries])
    width = max((len(entry.vector) for entry in entries if entry.vector is not None), default=0)
    vectors = np.zeros((len(entries), width), np.float32)
    for row, entry in enumerate(entries):
        if entry.vector is not None and len(entry.vector) == width:
            vectors[row] = entry.vector
    scales = np.abs(vectors).max(axis=1, initial=0) / np.float32(127)
    quantised = np.rint(vectors / np.maximum(scales, 1e-9)[:, None]).astype(np.int8)
    return _assemble(columns, packed >> np.uint64(8), rows, packed.astype(np.uint8), quantised, scales)


def merge(parts: Sequence[tuple[Segment, Mask]]) -> Segment:
    """Builds one segment of the passages that each mask keeps."""
    width = max(part.vectors.shape[1] for part, _ in parts)
    gathered, offset = [], 0
    for part, keep in parts:
        kept, total = keep[part.rows], int(keep.sum())
        renumbered = (np.cumsum(keep) - 1 + offset).astype(np.int32)
        fits = part.vectors.shape[1] == width
        gathered.append(
            (
                part.columns[keep],
                np.repeat(part.keys, np.diff(part.starts))[kept],
                renumbered[part.rows[kept]],
                part.counts[kept],
                part.vectors[keep] if fits else np.zeros((total, width), np.int8),
                part.scales[keep] if fits else np.zeros(total, np.float32),
            )
        )
        offset += total
    return _assemble(*(np.concatenate(arrays) for arrays in zip(*gathered, strict=True)))


def _assemble(
    columns: NDArray[Any],
    keys: NDArray[np.uint64],
    rows: NDArray[np.int32],
    counts: NDArray[np.uint8],
    vectors: NDArray[np.int8],
    scales: Floats,
) -> Segment:
    order = np.argsort(keys, kind="stable")
    keys = keys[order]
    firsts = np.flatnonzero(np.r_[True, keys[1:] != keys[:-1]][: len(keys)])
    starts = np.append(firsts, len(keys))
    return Segment(columns, keys[firsts], starts, rows[order], counts[order], vectors, scales, _signs(vectors))


def _signs(vectors: NDArray[Any]) -> NDArray[np.uint64]:
    bits = np.zeros((len(vectors), -(-vectors.shape[1] // 64) * 8), np.uint8)
    bits[:, : -(-vectors.shape[1] // 8)] = np.packbits(vectors > 0, axis=1)
    return np.ascontiguousarray(bits.view(np.uint64).T)
