"""Ranks a corpus for a query, in stages that each spend more on fewer passages."""

import json
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from importlib.resources import files
from pathlib import Path

import numpy as np

from memory.search.encoders.base import Embedding, Floats
from memory.search.ranking import candidates, features, keywords, relevance, words
from memory.search.ranking.corpus import Corpus
from memory.search.ranking.features import Features
from memory.search.ranking.query import Query
from memory.search.ranking.segment import Mask, Rows

POOL = 150
SHORTLIST = 50
REREAD = 40

# By stage, then by feature. `benchmarks/fit_ranker.py` writes them.
Weights = Mapping[str, Mapping[str, float]]


@dataclass(frozen=True)
class Aids:
    """What the later stages need. Each that is missing leaves out its stage. Passages are named by row."""

    embedding: Embedding | None = None
    unrelated: float = 0.0
    word_bits: Callable[[Rows], Sequence[bytes]] | None = None
    # The reranker's logits for passages, each read after the turn before it (or itself, if there is none).
    reread: Callable[[Rows, Rows], Floats] | None = None


@dataclass(frozen=True)
class Ranking:
    """Best first, with one piece for each message or note."""

    stage: str
    rows: Rows
    scores: Floats
    features: Features
    relevance: Floats
    held: Mask  # By passage and term of the query.


@cache
def read_weights(path: str = "") -> Weights:
    """With no path, those that Daybook ships."""
    file = Path(path) if path else files("memory.search").joinpath("data/weights.json")
    weights: Weights = json.loads(file.read_text("utf-8"))
    return weights


def rank(
    query: Query, corpus: Corpus, allowed: Mask, aids: Aids, *, limit: int, weights: Weights, pool: int = POOL
) -> Ranking:
    matches = keywords.match(query, corpus)
    vector = aids.embedding.vector if aids.embedding and (corpus.layout.embedded & allowed).any() else None
    rows = candidates.gather(query, corpus, matches, vector, allowed, max(pool, limit))
    if not len(rows):
        return Ranking(
            "keywords", rows, np.empty(0, np.float32), {}, np.empty(0, np.float32), np.empty((0, 0), np.bool_)
        )
    described = features.describe(query, corpus, matches, vector, rows)
    stage = "keywords" if vector is None else "vectors"

    def narrow(size: int) -> tuple[Rows, Features]:
        order = _best_first(corpus, rows, score(described, weights[stage]))[:size]
        return rows[order], {name: values[order] for name, values in described.items()}

    if vector is not None and aids.embedding and aids.embedding.words and aids.word_bits:
        rows, described = narrow(max(SHORTLIST, limit))
        guess = described["keywords.score"]
        described |= words.describe(corpus, rows, query, matches, aids.embedding, aids.word_bits, guess)
        stage = "words"
    if aids.reread:
        rows, described = narrow(max(REREAD, limit))
        described |= _reread(corpus, rows, aids.reread, score(described, weights[stage]))
        stage = f"{stage}+reranker"
    rows, described = narrow(limit)
    absolute = relevance.estimate(query, corpus, matches, rows, vector, aids.unrelated)
    return Ranking(stage, rows, score(described, weights[stage]), described, absolute, matches.held(corpus, rows))


def score(described: Features, weights: Mapping[str, float]) -> Floats:
    return np.fromiter(weights.values(), np.float32) @ np.array([described[name] for name in weights])  # type: ignore[no-any-return]


def contributions(ranking: Ranking, place: int, weights: Weights) -> dict[str, float]:
    """What each group of features adds to a passage's score."""
    groups: dict[str, float] = {}
    for name, weight in weights[ranking.stage].items():
        group = name.partition(".")[0]
        groups[group] = groups.get(group, 0) + weight * float(ranking.features[name][place])
    return groups


def _best_first(corpus: Corpus, rows: Rows, scores: Floats) -> Rows:
    order = np.lexsort((-corpus.layout.id[rows], -corpus.layout.at[rows], -scores))
    sources = (rows + corpus.layout.to_source[rows])[order]
    return order[np.sort(np.unique(sources, return_index=True)[1])]


def _reread(corpus: Corpus, rows: Rows, reread: Callable[[Rows, Rows], Floats], so_far: Floats) -> Features:
    read = rows[:REREAD]
    logits = reread(read, read + corpus.layout.to_previous[read])
    logits = np.pad(logits, (0, len(rows) - len(read)), constant_values=logits.min())
    return {"reranker.score": np.maximum(logits - logits.max(), -20) / 10 + 2}
