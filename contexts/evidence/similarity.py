"""Scores how far texts are about a statement, on a scale where `LIKELY` parts the related from the unrelated."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from contexts.evidence.candidates import LIKELY
from contexts.evidence.cues import topic_terms
from memory.ai import embedder
from memory.core.errors import Unavailable
from memory.language.terms import keywords, terms
from memory.search.ranking.relevance import RELEVANT

# A condition has to be met, where evidence only has to bear on its question.
MEETS = 0.4
# On the embedder's common scale, texts are related from the first of these, and say the same at the second.
_RELATED, _SAME = 0.7, 2.0


def calibrated(relevance: float, pivot: float = RELEVANT) -> float:
    return float(np.interp(relevance, [0, pivot, 1], [0, LIKELY, 1]))


def by_words(statement: str, texts: Sequence[str]) -> list[float]:
    """Scores each text by its share of the statement's keywords. A keyword that most texts hold counts for less."""
    wanted = topic_terms(statement) or frozenset(keywords(statement))
    held = [wanted.intersection(terms(text)) for text in texts]
    weights = {term: 1 - 0.5 * sum(term in found for found in held) / max(len(held), 1) for term in wanted}
    total = sum(weights.values()) or 1
    return [sum(weights[term] for term in found) / total for found in held]


@dataclass
class Health:
    """Notes whether any step of a round had to do without a model that it should have had."""

    degraded: bool = False


class Reader:
    """Compares statements with one batch of texts. An English-only model gives noise for Chinese or Japanese."""

    def __init__(self, texts: Sequence[str], health: Health) -> None:
        self._texts, self.health = texts, health
        self._vectors: np.ndarray | None = None  # The texts are embedded at most once.

    def relevance(self, statement: str) -> list[float]:
        by_word = [by_words(statement, [text])[0] for text in self._texts]
        return list(map(max, by_word, self._if_available(self._by_meaning, statement)))

    def answers(self, question: str) -> list[float]:
        """Returns the cross-encoder's chance that each text answers the question."""
        return self._if_available(self._reread, question)

    def _if_available(self, score: Callable[[str], list[float]], statement: str) -> list[float]:
        try:
            return score(statement)
        except Unavailable:
            self.health.degraded = True
            return [0.0] * len(self._texts)

    def _reread(self, question: str) -> list[float]:
        model = embedder.wanted_reranker()
        if not model or not model.reads(question):
            return [0.0] * len(self._texts)
        logits = model.score(question, self._texts)
        return [
            1 / (1 + math.exp(-logit)) if model.reads(text) else 0.0
            for logit, text in zip(logits, self._texts, strict=True)
        ]

    def _by_meaning(self, statement: str) -> list[float]:
        model = embedder.wanted()
        if not model or not embedder.reads(model, statement):
            return [0.0] * len(self._texts)
        # The query goes first, as an endpoint that is down fails a query at once, and a batch only after a long wait.
        asked = model.embed_query(statement).vector
        if self._vectors is None:
            self._vectors = np.array([embedding.vector for embedding in model.embed_passages(list(self._texts))])
        closeness = model.calibration.closeness(self._vectors @ asked)
        return np.interp(closeness, [0, _RELATED, _SAME], [0, RELEVANT, 1]).tolist()  # type: ignore[no-any-return]
