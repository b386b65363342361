"""In MaxSim, each word of the query finds its closest word in a passage, so that "pets" meets "turtles"."""

from collections.abc import Callable, Sequence

import numpy as np

from memory.ai.encoders.base import Embedding, Floats
from memory.language.terms import terms
from memory.search.ranking.corpus import Corpus
from memory.search.ranking.features import TOPIC_TURNS, Features, lately
from memory.search.ranking.keywords import Matches
from memory.search.ranking.query import Query
from memory.search.ranking.segment import Rows


def describe(
    corpus: Corpus,
    rows: Rows,
    query: Query,
    matches: Matches,
    embedding: Embedding,
    word_bits: Callable[[Rows], Sequence[bytes]],
    guess: Floats,
) -> Features:
    """`guess` stands in for a passage that still waits for its vectors."""
    weights = np.array([_weight(word, query, matches) for word in embedding.words], np.float32)
    weights /= max(weights.sum(), 1e-6)
    around = [rows, rows + corpus.layout.to_previous[rows], rows + corpus.layout.to_next[rows]]
    distinct, slots = np.unique(around, return_inverse=True)
    closest = _closest(embedding, word_bits(distinct))
    own, previous, following = closest[slots.reshape(3, -1)]
    known = corpus.layout.embedded[rows]
    # A match is measured against the word's best match anywhere, since a word that nobody said tells nothing.
    floor = np.quantile(own[known], 0.2, axis=0) if known.sum() >= 10 else own.min(axis=0) * 0.5
    span = np.maximum(own.max(axis=0) - floor, 0.1)
    # The turn that brings a word up says more of it than the one that repeats it.
    before = np.where((around[1] != rows)[:, None], np.maximum(previous, floor), floor)
    gain = np.maximum(own - before, 0) @ weights
    features = {"meaning.words_brought_up": np.where(known, gain / max(gain.max(), 1e-6), guess)}
    for name, table in (
        ("meaning.words", own),
        ("context.words_with_previous", np.maximum(own, previous)),
        ("context.words_window", np.maximum(own, np.maximum(previous, following))),
    ):
        total = table @ weights
        base = floor @ weights
        features[name] = np.where(known, np.maximum((total - base) / max(total.max() - base, 1e-6), -2), guess)
        features[f"{name}_each"] = np.where(known, np.clip((table - floor) / span, 0, 1) ** 2 @ weights, guess)
    # Turns whose vectors weren't read count as saying nothing.
    above = np.vstack([np.clip((closest - floor) / span, 0, 1) ** 2, np.zeros_like(floor)])
    leading_up = lately(above[corpus.slots(distinct)[corpus.turns_before(rows, TOPIC_TURNS)]]) @ weights
    features["context.words_leading_up"] = np.where(known, leading_up, guess)
    features["context.words_sitting"] = corpus.best_in_sitting(rows, features["context.words_with_previous"])
    return features


def _weight(word: str, query: Query, matches: Matches) -> float:
    return max((matches.rarity[term] * query.weights[term] for term in terms(word) if term in query.weights), default=0)


def _closest(embedding: Embedding, stored: Sequence[bytes]) -> Floats:
    """Returns, by passage and word of the query, the cosine of the passage's closest word."""
    assert embedding.word_vectors is not None
    width = embedding.word_vectors.shape[1]
    stride = -(-width // 8)
    counts = np.array([len(bits) // stride for bits in stored])
    bits = np.unpackbits(np.frombuffer(b"".join(stored), np.uint8).reshape(-1, stride), axis=1, count=width)
    # The bits stand for -1 and 1, and their cosine with the vector that they came from is about 0.8.
    products = 2 * (bits.astype(np.float32) @ embedding.word_vectors.T) - embedding.word_vectors.sum(axis=1)
    closest = np.zeros((len(stored), len(embedding.words)), np.float32)
    if counts.any():
        closest[counts > 0] = np.maximum.reduceat(products, (np.cumsum(counts) - counts)[counts > 0])
    return closest / np.float32(0.8 * width**0.5)
