import os
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float32]
# No tokenizer gives the token types from this one up. In DeBERTa, no token of another type sees such tokens.
UNSEEN = 2

# Local models run on these, one text to a thread.
threads = ThreadPoolExecutor(min(os.cpu_count() or 1, 4), "model")


@dataclass(frozen=True)
class Embedding:
    vector: Floats  # Of length 1.
    # A vector for each distinct word that carries meaning. An endpoint gives none.
    words: tuple[str, ...] = ()
    word_vectors: Floats | None = None

    def word_bits(self) -> bytes:
        """Packs the word vectors at one bit a dimension, as they are stored."""
        return b"" if self.word_vectors is None else np.packbits(self.word_vectors > 0, axis=1).tobytes()


def unit(vectors: Floats) -> Floats:
    return np.asarray(vectors / np.maximum(np.linalg.norm(vectors, axis=-1, keepdims=True), 1e-9), np.float32)
