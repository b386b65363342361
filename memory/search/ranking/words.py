"""In MaxSim, each word of the query finds its closest word in a passage, so that "pets" meets "turtles"."""

from collections.abc import Callable, Sequence

import numpy as np

from memory.ai.encoders.base import unit
from memory.language.terms import terms
from memory.search.ranking.corpus import Corpus
from memory.search.ranking.keywords import Matches
from memory.search.ranking.meaning import Meaning
from memory.search.ranking.network import Features
from memory.search.ranking.query import Query
from memory.search.ranking.segment import Rows
from memory.search.ranking.window import TOPIC_TURNS, lately

# A word's vector is mostly that of its sentence. This much of the sentence is taken out, to leave the word itself.
_SENTENCE = 0.7


def describe(
    corpus: Corpus,
    rows: Rows,
    query: Query,
    matches: Matches,
    meaning: Meaning,
    word_bits: Callable[[Rows], Sequence[bytes]],
    described: Features,
) -> Features:
    """For a passage that still waits for its vectors, the keyword features among `described` stand in."""
    guess = described["keywords.score"]
    weights = np.array([_weight(word, query, matches) for word in meaning.embedding.words], np.float32)
    weights /= max(weights.sum(), 1e-6)
    around = [rows, rows + corpus.layout.to_previous[rows], rows + corpus.layout.to_next[rows]]
    distinct, slots = np.unique(around, return_inverse=True)
    in_sentence = meaning.calibration.plain_words(meaning.embedding)
    alone = unit(in_sentence - _SENTENCE * in_sentence.sum(axis=0) / (len(in_sentence) + 1))
    closest, in_context = np.hsplit(
        meaning.calibration.closest(np.vstack([alone, in_sentence]), word_bits(distinct)), 2
    )
    own, previous, following = closest[slots.reshape(3, -1)]
    known = corpus.layout.embedded[rows]
    # A match is measured against the word's best match anywhere, since a word that nobody said tells nothing.
    floor = np.quantile(own[known], 0.2, axis=0) if known.sum() >= 10 else own.min(axis=0) * 0.5
    span = np.maximum(own.max(axis=0) - floor, 0.3)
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
    own, previous, following = in_context[slots.reshape(3, -1)]
    for name, values in (
        ("meaning.words_closeness", own @ weights),
        ("meaning.words_weakest", (own + 1 - weights / max(weights.max(), 1e-6)).min(axis=1)),
        ("context.words_closeness_with_previous", np.maximum(own, previous) @ weights),
        ("context.words_closeness_window", np.maximum(own, np.maximum(previous, following)) @ weights),
    ):
        features[name] = np.where(known, values, described["meaning.closeness"]) / 2
    return features


def _weight(word: str, query: Query, matches: Matches) -> float:
    return max((matches.rarity[term] * query.weights[term] for term in terms(word) if term in query.weights), default=0)
