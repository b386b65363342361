"""Guesses cheaply how far texts are about a statement. That decides what is judged first, and stands in for a model."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from contexts.evidence.candidates import LIKELY
from memory.ai import embedder
from memory.core.errors import Unavailable
from memory.language.terms import keywords, terms
from memory.search.ranking.relevance import RELEVANT

# On the embedder's common scale, texts are related from the first of these, and say the same at the second.
_RELATED, _SAME = 0.7, 2.0


@dataclass
class Health:
    """Notes whether any step of a round had to do without a model that it should have had."""

    degraded: bool = False


def calibrated(relevance: float) -> float:
    return float(np.interp(relevance, [0, RELEVANT, 1], [0, LIKELY, 1]))


def by_words(statement: str, texts: Sequence[str]) -> list[float]:
    """Scores each text by its share of the statement's keywords. A keyword that most texts hold counts for less."""
    wanted = frozenset(keywords(statement))
    held = [wanted.intersection(terms(text)) for text in texts]
    weights = {term: 1 - 0.5 * sum(term in found for found in held) / max(len(held), 1) for term in wanted}
    total = sum(weights.values()) or 1
    return [calibrated(sum(weights[term] for term in found) / total) for found in held]


def by_meaning(statement: str, texts: Sequence[str], health: Health) -> list[float]:
    try:
        if texts and (model := embedder.wanted()) and embedder.reads(model, statement):
            # The query goes first: an endpoint that is down fails a query at once, and a batch after a long wait.
            asked = model.embed_query(statement).vector
            vectors = np.array([each.vector for each in model.embed_passages(list(texts))])
            closeness = model.calibration.closeness(vectors @ asked)
            return list(map(float, np.interp(closeness, [0, _RELATED, _SAME], [0, LIKELY, 1])))
    except Unavailable:
        health.degraded = True
    return [0.0] * len(texts)
