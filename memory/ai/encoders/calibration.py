"""Puts any embedder's similarities on one scale, by having it read the same few questions and answers.

Raw cosines can't be compared: unrelated texts get 0.04 from one model and 0.73 from another. On the common scale they
are near 0, and a question's closeness to an answer in other words is about 1.
"""

import tomllib
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from memory.ai.encoders.base import Embedding, Floats, unit

Embed = Callable[[Sequence[str]], list[Embedding]]

_PROBES: dict[str, list[list[str]]] = tomllib.loads(Path(__file__).with_suffix(".toml").read_text("utf-8"))
# A model reads a language if this share of the questions find their answers. Guessing finds one in sixteen.
_READS = 0.5
# In a model trained only for whole texts, the words of a text may all have nearly one vector, which tells nothing.
_MOST_ALIKE = 0.8
_NARROWEST = 0.03


@dataclass(frozen=True)
class Calibration:
    multilingual: bool
    cosine_range: tuple[float, float]  # Between a question and unrelated texts, and between it and its answer.
    # The directions that the words of a language all share. None if the model's word vectors are of no use.
    word_axes: Floats | None = None
    word_range: tuple[float, float] = (0, 1)

    @property
    def has_words(self) -> bool:
        return self.word_axes is not None

    def closeness(self, cosines: Floats) -> Floats:
        return _rescaled(cosines, *self.cosine_range)

    def plain_words(self, embedding: Embedding) -> Floats:
        """Leaves only what sets each word apart from the others of its language."""
        assert self.word_axes is not None and embedding.word_vectors is not None
        return unit(embedding.word_vectors - embedding.word_vectors @ self.word_axes.T @ self.word_axes)

    def closest(self, words: Floats, stored: Sequence[bytes]) -> Floats:
        """Returns, by stored text and plain word, how close the text's closest word is, on the common scale."""
        width = words.shape[1]
        stride = -(-width // 8)
        counts = np.array([len(bits) // stride for bits in stored])
        bits = np.unpackbits(np.frombuffer(b"".join(stored), np.uint8).reshape(-1, stride), axis=1, count=width)
        products = (2 * (bits.astype(np.float32) @ words.T) - words.sum(axis=1)) / np.float32(width**0.5)
        closest = np.zeros((len(stored), len(words)), np.float32)
        if counts.any():
            closest[counts > 0] = np.maximum.reduceat(products, (np.cumsum(counts) - counts)[counts > 0])
        return _rescaled(closest, *self.word_range)


def calibrate(embed_queries: Embed, embed_passages: Embed) -> Calibration:
    read = {
        language: (embed_queries([pair[0] for pair in pairs]), embed_passages([pair[1] for pair in pairs]))
        for language, pairs in _PROBES.items()
    }
    cosines = {language: _vectors(asked) @ _vectors(said).T for language, (asked, said) in read.items()}
    found = [np.mean(table.argmax(axis=1) == np.arange(len(table))) for table in cosines.values()]
    multilingual = bool(min(found) >= _READS)
    languages = list(read) if multilingual else ["en"]
    whole = Calibration(multilingual, _range([cosines[language] for language in languages]))
    return _with_words(whole, [read[language] for language in languages])


def _with_words(whole: Calibration, read: list[tuple[list[Embedding], list[Embedding]]]) -> Calibration:
    sides = [[each.word_vectors for each in side if each.word_vectors is not None] for pair in read for side in pair]
    if not all(each.words for pair in read for side in pair for each in side):
        return whole
    axes = np.linalg.svd([np.concatenate(side).mean(axis=0) for side in sides], full_matrices=False).Vh
    words = replace(whole, word_axes=axes)
    if np.mean([(words.plain_words(each).mean(axis=0) ** 2).sum() for each in read[0][1]]) > _MOST_ALIKE:
        return whole
    tables = []
    for asked, said in read:
        stored = [each.word_bits() for each in said]
        tables.append(np.array([words.closest(words.plain_words(each), stored).mean(axis=1) for each in asked]))
    return replace(words, word_range=_range(tables))


def _range(tables: list[Floats]) -> tuple[float, float]:
    """Each table has a row for each question, and its answer on the diagonal."""
    stacked, answers = np.array(tables), np.eye(len(tables[0]), dtype=np.bool_)
    unrelated = float(stacked[:, ~answers].mean())
    return unrelated, max(float(stacked[:, answers].mean()), unrelated + _NARROWEST)


def _rescaled(values: Floats, low: float, high: float) -> Floats:
    return (values - np.float32(low)) / np.float32(high - low)


def _vectors(embeddings: list[Embedding]) -> Floats:
    return np.array([embedding.vector for embedding in embeddings])
