"""Estimates whether a passage is about the query at all. A score only compares, and the best may be unrelated."""

import math

import numpy as np

from memory.ai.encoders.base import Floats
from memory.language.terms import is_identifier
from memory.search.ranking.corpus import Corpus
from memory.search.ranking.keywords import Matches
from memory.search.ranking.segment import Rows

RELEVANT = 0.3
# A reply is about what it replies to.
_INHERITED = 0.8
# Nobody types the same identifier by chance, however long the rest of the query is.
_SAME_IDENTIFIER = 0.7


def estimate(corpus: Corpus, matches: Matches, rows: Rows, vector: Floats | None, unrelated: float) -> Floats:
    """Gives each row a relevance from 0 to 1, on a scale that doesn't depend on the other hits."""
    distinct, slots = np.unique([rows, rows + corpus.layout.to_previous[rows]], return_inverse=True)
    held = matches.held(corpus, distinct)
    identifiers = np.array([is_identifier(name) for name in matches.names], np.bool_)
    own = np.clip(held @ matches.importance / matches.asked, _SAME_IDENTIFIER * (held @ identifiers), 1)
    if vector is not None:
        meaning = (corpus.vectors(distinct, len(vector)) @ vector - unrelated) / (1 - unrelated)
        meaning = np.clip(meaning - _closeness_by_chance(corpus.count), 0, 1)
        own = np.where(corpus.layout.embedded[distinct], 1 - (1 - own**2) * (1 - meaning), own)
    passage, previous = own[slots.reshape(2, -1)]
    return np.asarray(np.maximum(passage, _INHERITED * previous), np.float32)


def _closeness_by_chance(passages: int) -> float:
    """The more passages there are, the closer the nearest unrelated one is."""
    return min(max(0.025 * math.log(passages / 100), -0.05), 0.08)
