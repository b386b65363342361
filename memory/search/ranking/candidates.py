"""Picks the few hundred passages that are worth describing to the ranker. Only this step looks at every passage."""

import numpy as np

from memory.ai.encoders.base import Floats
from memory.index.days import DAY, EPOCH_ORDINAL
from memory.search.ranking.corpus import Corpus
from memory.search.ranking.keywords import Matches
from memory.search.ranking.query import Query
from memory.search.ranking.segment import Mask, Rows

# People speak of an event for some days after it.
_AFTERMATH_DAYS = 10
# The quick comparison by signs passes this many passages on to the exact one, for each passage that is wanted.
_OVERSAMPLING = 8


def gather(query: Query, corpus: Corpus, matches: Matches, vector: Floats | None, allowed: Mask, size: int) -> Rows:
    """Returns, sorted, the best `size` rows by keywords, by meaning, and by both within the days asked for."""
    context = _with_context(corpus, matches.scores)
    if query.by_named is not None:
        context *= 1 + np.float32(0.5 * query.certainty) * query.by_named
    scopes = [(allowed, size)]
    if query.period:
        scopes.append((allowed & _in_period(query, corpus), size // 2))
    found = []
    for scope, wanted in scopes:
        rows = np.flatnonzero(scope & (context > 0)) if scope is allowed else np.flatnonzero(scope)
        found.append(best(corpus, rows, context[rows], wanted))
        if vector is not None:
            found.append(_nearest(corpus, vector, np.flatnonzero(scope & corpus.layout.embedded), wanted))
    return np.unique(np.concatenate(found))


def best(corpus: Corpus, rows: Rows, scores: Floats, size: int) -> Rows:
    """Picks the `size` best rows, unordered. A message or note gets one, so that a long one can't crowd out others."""
    pieces = np.flatnonzero(corpus.layout.split[rows])
    if len(pieces):
        sources = rows[pieces] + corpus.layout.to_source[rows[pieces]]
        highest = np.full(len(corpus), -np.inf, np.float32)
        np.maximum.at(highest, sources, scores[pieces])
        leading = np.flatnonzero(scores[pieces] == highest[sources])
        keep = np.ones(len(rows), np.bool_)
        keep[pieces] = False
        keep[pieces[leading[np.unique(sources[leading], return_index=True)[1]]]] = True
        rows, scores = rows[keep], scores[keep]
    if len(rows) <= size:
        return rows
    bar = np.partition(scores, -size)[-size]
    above, tied = rows[scores > bar], rows[scores == bar]
    # Among equal scores, the latest passages win.
    return np.concatenate(
        [above, tied[np.lexsort((corpus.layout.id[tied], corpus.layout.at[tied]))[len(above) - size :]]]
    )


def _with_context(corpus: Corpus, scores: Floats) -> Floats:
    """Lends each passage's score to its neighbours, since a reply often lacks the words of the question before it."""
    rows = np.flatnonzero(scores > 0)
    following, previous = rows + corpus.layout.to_next[rows], rows + corpus.layout.to_previous[rows]
    context, own = scores.copy(), scores[rows]
    for neighbours, share in (
        (following, 0.45),
        (previous, 0.25),
        (following + corpus.layout.to_next[following], 0.15),
        (previous + corpus.layout.to_previous[previous], 0.15),
    ):
        context[neighbours] += np.float32(share) * own
    return context


def _nearest(corpus: Corpus, vector: Floats, rows: Rows, size: int) -> Rows:
    if len(rows) > size * _OVERSAMPLING:
        agreement = corpus.agreement(vector)[rows].astype(np.float32)
        rows = np.sort(best(corpus, rows, agreement, size * _OVERSAMPLING))
    return best(corpus, rows, corpus.vectors(rows, len(vector)) @ vector, size)


def _in_period(query: Query, corpus: Corpus) -> Mask:
    assert query.period
    layout, first, last = corpus.layout, query.period.first, query.period.last
    start = (first - EPOCH_ORDINAL) * DAY - query.utc_offset
    said = (layout.at >= start) & (layout.at < start + (last - first + 1 + _AFTERMATH_DAYS) * DAY)
    return said | ((layout.first_day <= last) & (layout.last_day >= first))
