"""Ranks a corpus for a query, in stages that each spend more on fewer passages."""

import json
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from importlib.resources import files
from pathlib import Path

import numpy as np

from memory.ai.encoders.base import Embedding, Floats
from memory.search.ranking import candidates, features, keywords, relevance, reranking, words
from memory.search.ranking.corpus import Corpus
from memory.search.ranking.features import Features
from memory.search.ranking.query import Query
from memory.search.ranking.segment import Mask, Rows

POOL = 150
SHORTLIST = 60
# Among the reranker's weights, this one is for the score of the stages before it.
SO_FAR = "ranker.score"

# A faded memory loses this much: enough to yield to an equal match, and little beside the points of a good one.
FADED_POINTS = -1.0

# Weights are keyed by stage, then by feature. `benchmarks/search/fit_ranker.py` writes them.
Weights = Mapping[str, Mapping[str, float]]


@dataclass(frozen=True)
class Inputs:
    """Inputs are what the later stages need. A stage whose input is missing is skipped. They take passages by row."""

    embedding: Embedding | None = None
    unrelated: float = 0.0
    word_bits: Callable[[Rows], Sequence[bytes]] | None = None
    reader: reranking.Reader | None = None
    faded: Callable[[Rows], Mask] | None = None


@dataclass(frozen=True)
class Ranking:
    """A ranking lists passages best first, with one piece for each message or note."""

    rows: Rows
    scores: Floats
    features: Features
    weights: Mapping[str, float]
    relevance: Floats
    held: Mask  # By passage and term of the query.

    def points(self, place: int) -> dict[str, float]:
        """Returns what each group of features adds to a passage's score."""
        groups: dict[str, float] = {}
        for name, weight in self.weights.items():
            group = name.partition(".")[0]
            # What stands alone is its own context.
            if group == "context" and self.features["form.alone"][place]:
                group = "meaning" if name.startswith(("context.meaning", "context.words")) else "keywords"
            groups[group] = groups.get(group, 0) + weight * float(self.features[name][place])
        return groups


@cache
def read_weights(path: str = "") -> Weights:
    """With no path, this reads the weights that Daybook ships."""
    file = Path(path) if path else files("memory.search.ranking").joinpath("weights.json")
    weights: Weights = json.loads(file.read_text("utf-8"))
    return weights


def rank(
    query: Query, corpus: Corpus, allowed: Mask, inputs: Inputs, *, limit: int, weights: Weights, pool: int = POOL
) -> Ranking | None:
    """Runs each stage that `inputs` allows. Returns None when nothing matches."""
    matches = keywords.match(query, corpus)
    embedding = inputs.embedding if (corpus.layout.embedded & allowed).any() else None
    vector = embedding.vector if embedding else None
    rows = candidates.gather(query, corpus, matches, vector, allowed, max(pool, limit))
    if not len(rows):
        return None
    described = features.describe(query, corpus, matches, vector, rows)
    mix = weights["vectors" if embedding else "keywords"]
    if embedding and embedding.words and inputs.word_bits:
        rows, described = _narrow(corpus, rows, described, mix, max(SHORTLIST, limit))
        guess = described["keywords.score"]
        described |= words.describe(corpus, rows, query, matches, embedding, inputs.word_bits, guess)
        mix = weights["words"]
    if inputs.reader:
        rows, described = _narrow(corpus, rows, described, mix, max(reranking.DEPTH, limit))
        described |= reranking.describe(corpus, rows, inputs.reader)
        added = dict(weights["reranker"])
        kept = added.pop(SO_FAR)
        mix = {name: kept * weight for name, weight in mix.items()} | added
    if inputs.faded and (faded := inputs.faded(rows)).any():
        described["age.faded"] = faded.astype(np.float32)
        mix = {**mix, "age.faded": FADED_POINTS}
    rows, described = _narrow(corpus, rows, described, mix, limit)
    absolute = relevance.estimate(corpus, matches, rows, vector, inputs.unrelated)
    return Ranking(rows, score(described, mix), described, mix, absolute, matches.held(corpus, rows))


def score(described: Features, weights: Mapping[str, float]) -> Floats:
    return np.fromiter(weights.values(), np.float32) @ np.array([described[name] for name in weights])  # type: ignore[no-any-return]


def _narrow(
    corpus: Corpus, rows: Rows, described: Features, mix: Mapping[str, float], size: int
) -> tuple[Rows, Features]:
    """Keeps the best `size` rows, in order, with one piece for each source. Among equals the latest comes first."""
    order = np.lexsort((-corpus.layout.id[rows], -corpus.layout.at[rows], -score(described, mix)))
    sources = (rows + corpus.layout.to_source[rows])[order]
    order = order[np.sort(np.unique(sources, return_index=True)[1])][:size]
    return rows[order], {name: values[order] for name, values in described.items()}
