"""Scores passages by the keywords of a query, with BM25."""

from dataclasses import dataclass

import numpy as np

from memory.ai.encoders.base import Floats
from memory.search.ranking.corpus import Corpus
from memory.search.ranking.query import Query
from memory.search.ranking.segment import Mask, Rows

K1 = 1.2
B = 0.6
# A long query keeps its rarest terms.
MAX_TERMS = 96


@dataclass(frozen=True)
class Matches:
    names: list[str]
    importance: Floats  # By term: its weight in the query times its rarity.
    holders: Floats  # By term: how many passages hold it.
    rarity: dict[str, float]
    rarest: float  # The rarity of a term that only one passage holds.
    asked: float  # The importance of all the terms that were typed.
    # The next three have a row for each pair of a term and a passage that holds it.
    terms: Rows
    rows: Rows
    strengths: Floats  # 1 for a single occurrence in a passage of mean length.
    scores: Floats  # By passage.

    def held(self, corpus: Corpus, rows: Rows) -> Mask:
        """Tells whether each of these distinct passages holds each term."""
        return self.table(corpus.slots(rows)[self.rows], len(rows)) > 0

    def table(self, slots: Rows, size: int) -> Floats:
        """Sums the strengths by slot and term. `slots` gives each pair's slot, or `size` if the pair isn't wanted."""
        wanted = np.flatnonzero(slots < size)
        cells = slots[wanted] * len(self.names) + self.terms[wanted]
        sums = np.bincount(cells, self.strengths[wanted], size * len(self.names))
        return sums.reshape(size, len(self.names)).astype(np.float32)


def match(query: Query, corpus: Corpus) -> Matches:
    names = list(query.weights)
    postings = corpus.postings(names)
    holders = np.bincount(postings.terms, minlength=len(names))
    rarity = np.log1p((corpus.count - holders + 0.5) / (holders + 0.5))
    # In a space of a few passages every word is common, and one that is missing would outweigh all that are there.
    rarity = np.where(holders > 0, rarity, rarity[holders > 0].max() if holders.any() else 1)
    importance = (rarity * np.fromiter(query.weights.values(), float)).astype(np.float32)
    if len(names) > MAX_TERMS:
        kept = np.sort(np.argsort(-importance * (holders > 0), kind="stable")[:MAX_TERMS])
        names, importance, holders = [names[n] for n in kept], importance[kept], holders[kept]
        postings = corpus.postings(names)
    lengths = corpus.layout.length[postings.rows].astype(np.float32) / np.float32(corpus.mean_length)
    strengths = postings.counts * (K1 + 1) / (postings.counts + K1 * (1 - B + B * lengths))
    scores = np.bincount(postings.rows, strengths * importance[postings.terms], len(corpus))
    return Matches(
        names=names,
        importance=importance,
        holders=holders.astype(np.float32),
        rarity=dict(zip(query.weights, rarity.tolist(), strict=True)),
        rarest=float(np.log1p(max(corpus.count - 0.5, 0.5) / 1.5)),
        asked=max(float(importance[[name not in query.aliases for name in names]].sum()), 1e-6),
        terms=postings.terms,
        rows=postings.rows,
        strengths=strengths.astype(np.float32),
        scores=scores.astype(np.float32),
    )
