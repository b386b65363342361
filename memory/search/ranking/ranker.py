"""Ranks a corpus for a query, in stages that each spend more on fewer passages."""

import json
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from importlib.resources import files
from pathlib import Path

import numpy as np

from memory.ai.encoders.base import Floats
from memory.search.ranking import candidates, features, keywords, relevance, reranking, words
from memory.search.ranking.corpus import Corpus
from memory.search.ranking.keywords import Matches
from memory.search.ranking.meaning import Meaning
from memory.search.ranking.network import Features, Network
from memory.search.ranking.query import Query
from memory.search.ranking.segment import Mask, Rows

POOL = 150
SHORTLIST = 60
# Among the reranker's weights, this one is for the score of the stages before it.
SO_FAR = "ranker.score"
_RELEVANCE = "relevance"

# A faded memory loses this much: enough to yield to an equal match, and little beside the points of a good one.
FADED_POINTS = -1.0

# Each stage has a network, and all but the reranker have two more for relevance, named "STAGE.answered" and
# "STAGE.answers". `benchmarks/search/fit_ranker.py` writes them.
Weights = Mapping[str, Network]


@dataclass(frozen=True)
class Inputs:
    """Inputs are what the later stages need. A stage whose input is missing is skipped. They take passages by row."""

    meaning: Meaning | None = None
    word_bits: Callable[[Rows], Sequence[bytes]] | None = None
    reader: reranking.Reader | None = None
    faded: Callable[[Rows], Mask] | None = None


@dataclass(frozen=True)
class Ranking:
    """A ranking lists passages best first, with one piece for each message or note."""

    stage: str  # The last one before the reranker.
    matches: Matches
    rows: Rows
    scores: Floats
    features: Features
    network: Network
    relevance: Floats
    held: Mask  # By passage and term of the query.

    def points(self, place: int) -> dict[str, float]:
        """Returns what each group of features adds to a passage's score."""
        groups: dict[str, float] = {}
        for name, points in self.network.points(self.features, place).items():
            group = name.partition(".")[0]
            # What stands alone is its own context.
            if group == "context" and self.features["form.alone"][place]:
                group = "meaning" if name.startswith(("context.meaning", "context.words")) else "keywords"
            groups[group] = groups.get(group, 0) + points
        return groups


@cache
def read_weights(path: str = "") -> Weights:
    """Reads the weights that Daybook ships, and in their place any that the file at `path` holds."""
    stages = json.loads(files("memory.search.ranking").joinpath("weights.json").read_text("utf-8"))
    stages |= json.loads(Path(path).read_text("utf-8")) if path else {}
    return {stage: Network.of(rows) for stage, rows in stages.items()}


def rank(
    query: Query, corpus: Corpus, allowed: Mask, inputs: Inputs, *, limit: int, weights: Weights, pool: int = POOL
) -> Ranking | None:
    """Runs each stage that `inputs` allows. Returns None when nothing matches."""
    matches = keywords.match(query, corpus)
    meaning = inputs.meaning if (corpus.layout.embedded & allowed).any() else None
    vector = meaning.embedding.vector if meaning else None
    rows = candidates.gather(query, corpus, matches, vector, allowed, max(pool, limit))
    if not len(rows):
        return None
    described = features.describe(query, corpus, matches, meaning, rows)
    stage = "vectors" if meaning else "keywords"
    if meaning and meaning.has_words and inputs.word_bits:
        rows, described = _narrow(corpus, rows, described, weights[stage], max(SHORTLIST, limit))
        described |= words.describe(corpus, rows, query, matches, meaning, inputs.word_bits, described)
        stage = "words"
    mix = weights[stage]
    rows, described = _narrow(corpus, rows, described, mix, max(SHORTLIST, limit))
    described[_RELEVANCE] = relevance.estimate(
        described,
        mix.score(described),
        matches,
        matches.held(corpus, rows),
        int(np.count_nonzero(allowed)),
        answered=weights[f"{stage}.answered"],
        answers=weights[f"{stage}.answers"],
    )
    if inputs.reader:
        described |= reranking.describe(corpus, rows, inputs.reader)
        added = dict(zip(weights["reranker"].names, weights["reranker"].weights[:, 0].tolist(), strict=True))
        kept = added.pop(SO_FAR)
        mix = mix.plus(added, kept=kept)
    if inputs.faded and (faded := inputs.faded(rows)).any():
        described["age.faded"] = faded.astype(np.float32)
        mix = mix.plus({"age.faded": FADED_POINTS})
    rows, described = _narrow(corpus, rows, described, mix, limit)
    absolute = described.pop(_RELEVANCE)
    return Ranking(stage, matches, rows, mix.score(described), described, mix, absolute, matches.held(corpus, rows))


def _narrow(corpus: Corpus, rows: Rows, described: Features, mix: Network, size: int) -> tuple[Rows, Features]:
    """Keeps the best `size` rows, in order, with one piece for each source. Among equals the latest comes first."""
    order = np.lexsort((-corpus.layout.id[rows], -corpus.layout.at[rows], -mix.score(described)))
    sources = (rows + corpus.layout.to_source[rows])[order]
    order = order[np.sort(np.unique(sources, return_index=True)[1])][:size]
    return rows[order], {name: values[order] for name, values in described.items()}
