import math
from dataclasses import replace
from datetime import date

import numpy as np
from django.conf import settings
from django.utils import timezone
from django.utils.translation import gettext as _

from memory.ai import embedder
from memory.core.errors import Invalid
from memory.core.validators import check_query, check_range
from memory.episodes.withholding import withheld_passages
from memory.identity import access
from memory.identity.access import Actor
from memory.identity.spaces.projects import get_project
from memory.index.entries import Trait
from memory.language.terms import terms, words_among
from memory.search import eligibility, hits, index_cache, ranking_inputs
from memory.search.filters import NO_FILTERS, Filters, select
from memory.search.hits import Explanation, Hit, Hits
from memory.search.ranking import corrections, ranker
from memory.search.ranking.corpus import Corpus
from memory.search.ranking.query import Query, read_query
from memory.search.ranking.relevance import CLEARLY_RELEVANT, RELEVANT
from memory.search.ranking.segment import Mask, Rows

__all__ = ["CLEARLY_RELEVANT", "MAX_LIMIT", "NO_FILTERS", "RELEVANT", "Filters", "Hit", "Hits", "search"]

# The API offers fewer. This leaves room for callers that fill a budget.
MAX_LIMIT = 500
# Ended memories take places in the ranking and none on the page, so the ranking is up to this much longer.
_SPARE_PLACES = 30


def search(
    actor: Actor,
    *,
    query: str,
    filters: Filters = NO_FILTERS,
    limit: int = 20,
    unasked: bool = False,
    thorough: bool = False,
    explain: bool = False,
    episodes: bool = False,
) -> Hits:
    """Finds the best hits. With `unasked` it keeps to what may be handed to an agent that didn't look for it.

    Episodes are found if the filters' kinds name them, or with `episodes` if they name none.
    """
    check_query("query", query)
    filters.check()
    check_range("limit", limit, 1, MAX_LIMIT)
    if thorough and not settings.DAYBOOK_RERANKER:
        raise Invalid("thorough", _("This installation has no reranker."))
    project = get_project(actor, project=filters.project) if filters.project else None
    spaces = access.readable_spaces(actor)
    if filters.space:
        spaces = spaces.filter(id=access.readable_space(actor, filters.space).id)
    scope = index_cache.open_spaces(spaces, model=embedder.describe() or "")
    corpus = scope.corpus
    allowed = select(corpus, filters, project, episodes=episodes)
    if (unasked or not actor.is_person) and (allowed & corpus.with_trait(Trait.EPISODE)).any():
        allowed &= ~np.isin(corpus.layout.id, withheld_passages(scope.space_ids))
    has_memories = bool(corpus.with_trait(Trait.MEMORY).any())
    # An ended memory is ranked even when it may not be given, since it leads to a successor in quite other words.
    only_leads = np.zeros(len(corpus), np.bool_)
    if unasked:  # Also with no memory in the index: a rejected one isn't there, and withholds its message.
        withheld, ended = eligibility.not_in_force(scope.space_ids, as_of=filters.as_of)
        allowed &= ~np.isin(corpus.layout.id, withheld)
        only_leads = allowed & np.isin(corpus.layout.id, ended)
    elif has_memories and not actor.is_person:
        # A memory that waits for review is shown to people, and never to an agent.
        allowed &= ~np.isin(corpus.layout.id, eligibility.pending(scope.space_ids))
    if not allowed.any():
        return Hits()

    asked = read_query(query, corpus, now=timezone.now().astimezone(actor.zone), glossary=scope.glossary)
    given, degraded = ranking_inputs.gather(asked, corpus, allowed, thorough=thorough)
    weights = ranker.read_weights(settings.DAYBOOK_SEARCH_WEIGHTS)

    def best(among: Corpus, wanted: Mask, most: int, ceiling: float = 1.0) -> list[Hit]:
        depth = max(most, corrections.DEPTH) + min(int(np.count_nonzero(only_leads)), _SPARE_PLACES)
        ranking = ranker.rank(asked, among, wanted, given, limit=depth, weights=weights)
        if ranking is None:
            return []
        learned = _learned_corrections(corpus, ranking.rows, wanted) if has_memories else {}
        page = [entry for entry in corrections.arrange(corpus, ranking, learned) if not only_leads[entry[0]]][:most]
        relevance = corrections.relevance_by_row(ranking, learned)
        found = hits.read_hits([int(corpus.layout.id[row]) for row, _place in page], scope.space_ids)
        return [
            replace(
                hit,
                score=min(_squash(ranking.scores[place]), ceiling),
                relevance=round(max(float(ranking.relevance[place]), relevance.get(row, 0)), 4),
                explanation=_explain(hit, asked, query, ranking, place, row) if explain else None,
            )
            for row, place in page
            # The index keeps whole seconds.
            if (hit := found.get(int(corpus.layout.id[row]))) and hit.at <= (filters.as_of or hit.at)
        ]

    if not has_memories or not (repeat_ids := eligibility.repeats(scope.space_ids)):
        return Hits(best(corpus, allowed, limit), degraded=degraded)
    # A Dream result pools the words of many statements, and would push the one that answers off the page.
    repeats = np.isin(corpus.layout.id, repeat_ids)
    first = best(corpus.without(repeats), allowed & ~repeats, limit)
    if len(first) < limit:
        first += best(corpus, allowed & repeats, limit - len(first), first[-1].score if first else 1.0)
    return Hits(first, degraded=degraded)


def _learned_corrections(corpus: Corpus, rows: Rows, allowed: Mask) -> dict[int, list[int]]:
    ids = corpus.layout.id
    pairs = eligibility.corrections(ids[rows].tolist())
    if not pairs:
        return {}
    row_of = {int(ids[row]): int(row) for row in np.flatnonzero(allowed & np.isin(ids, pairs))}
    found: dict[int, list[int]] = {}
    for passage, correction in pairs:
        if correction in row_of:
            found.setdefault(row_of[passage], []).append(row_of[correction])
    return found


def _squash(points: float) -> float:
    """Maps points to a score from 0 to 1, and keeps their order."""
    return round(0.5 + math.tanh((points - 11) / 8) / 2, 6)


def _explain(hit: Hit, query: Query, typed: str, ranking: ranker.Ranking, place: int, row: int) -> Explanation:
    held = set(terms(f"{hit.title or ''}\n{hit.text}")) & query.weights.keys()
    period = query.period
    return Explanation(
        points={group: round(value, 3) for group, value in ranking.points(place).items()},
        matched=words_among(typed, held),
        aliases=words_among(query.text[len(typed) :], held & query.aliases),
        period=f"{date.fromordinal(period.first)}/{date.fromordinal(period.last)}" if period else None,
        corrects=row != int(ranking.rows[place]),
    )
