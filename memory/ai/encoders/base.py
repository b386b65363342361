from collections.abc import Sequence
from dataclasses import dataclass
from typing import Protocol

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float32]

UNRELATED_QUERY = "Which train do I take to the airport?"
UNRELATED_PASSAGES = (
    "My sister grows tomatoes.",
    "The index is rebuilt nightly.",
    "We won the match!",
    "Invoices are due.",
)


@dataclass(frozen=True)
class Embedding:
    vector: Floats  # Of length 1.
    # A vector for each distinct word that carries meaning. An endpoint gives none.
    words: tuple[str, ...] = ()
    word_vectors: Floats | None = None

    def word_bits(self) -> bytes:
        """Packs the word vectors at one bit a dimension, as they are stored."""
        return b"" if self.word_vectors is None else np.packbits(self.word_vectors > 0, axis=1).tobytes()


class Embedder(Protocol):
    name: str  # Recorded with each vector.
    multilingual: bool

    @property
    def unrelated(self) -> float:
        """This is the cosine that the model gives texts with nothing in common."""

    def embed_query(self, query: str) -> Embedding: ...

    def embed_passages(self, texts: Sequence[str]) -> list[Embedding]: ...


def unit(vectors: Floats) -> Floats:
    return np.asarray(vectors / np.maximum(np.linalg.norm(vectors, axis=-1, keepdims=True), 1e-9), np.float32)
