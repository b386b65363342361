"""How far a passage is about the query at all. A score only compares passages, and the best may be unrelated."""

import numpy as np

from memory.search.encoders.base import Floats
from memory.search.ranking.corpus import Corpus
from memory.search.ranking.keywords import Matches
from memory.search.ranking.query import Query
from memory.search.ranking.segment import Rows

RELEVANT = 0.25
# A reply is about what it replies to.
_INHERITED = 0.8


def estimate(
    query: Query, corpus: Corpus, matches: Matches, rows: Rows, vector: Floats | None, unrelated: float
) -> Floats:
    """From 0 to 1, on a scale that doesn't depend on the other passages."""
    distinct, slots = np.unique([rows, rows + corpus.layout.to_previous[rows]], return_inverse=True)
    held = matches.held(corpus, distinct)
    own = np.minimum(held @ matches.importance / matches.asked, 1)
    if vector is not None:
        meaning = np.clip((corpus.vectors(distinct, len(vector)) @ vector - unrelated) / (1 - unrelated), 0, 1)
        own = np.maximum(own, meaning)
    passage, previous = own[slots.reshape(2, -1)]
    return np.maximum(passage, _INHERITED * previous).astype(np.float32)
