"""How much, how often, and when last."""

import re
from collections.abc import Sequence
from dataclasses import replace
from datetime import timedelta

from contexts.recall.excerpts import Excerpt
from contexts.recall.memories import as_excerpts
from contexts.recall.sifting import Sieve
from contexts.recall.tallies import Tally
from memory.language.stretches import Stretch
from memory.memories.models import Memory
from memory.search.recallable import are_embedded, nearest_first

MOST_JUDGED = 150
COUNTS = 0.5
_SURELY_NOT, _SURELY = 0.2, 0.85
_FIGURE = re.compile(r"\d+(?:[.,]\d+)*")
# The events come nearest first. After so many in a row that don't count, the rest aren't read.
_MISSES_TO_STOP = 16
_WEEK = timedelta(days=7)


def tallies(sieve: Sieve, hits: Sequence[Excerpt]) -> list[Tally]:
    question = sieve.question
    events = question.current.filter(kind=Memory.Kind.EVENT, own=True, author=question.actor.user)
    # A shared copy tells of the same occasion as its original, or as what corrected that.
    events = events.exclude(shared_from__in=question.memories)
    if stretch := question.stretch:
        before = _just_before(stretch, sieve)
        events = events.filter(happened_on__range=((before or stretch).first, stretch.last))
    nearest = as_excerpts(nearest_first(events, question.text)[: MOST_JUDGED + 1], question.filters)
    relevance = {hit.id: hit.relevance for hit in hits}
    nearest = [replace(each, relevance=relevance.get(each.id, 0)) for each in nearest]
    counted: list[Excerpt] = []
    misses, is_unsure = 0, not question.reader
    # Without a vector for each, the order says nothing of what is still to come.
    patience = _MISSES_TO_STOP if are_embedded(events, question.text) else MOST_JUDGED + 1
    for event, chance in sieve.judged(nearest[:MOST_JUDGED]):
        counted += [event] if chance >= COUNTS else []
        misses = 0 if chance >= COUNTS else misses + 1
        is_unsure |= _SURELY_NOT < chance < _SURELY
        if misses >= patience:
            break
    counted.sort(key=lambda event: (event.day(question.zone), event.at))
    gaps = ["there are more events than were read"] if nearest[MOST_JUDGED:] and misses < patience else []
    gaps += ["unsure whether some events count"] if is_unsure else []
    if not stretch:
        return [Tally(counted, gaps=gaps)] if counted else []
    within = [event for event in counted if stretch.holds(event.day(question.zone))]
    aside = [event for event in counted if event not in within]
    return [each for each in (Tally(within, stretch, gaps), Tally(aside, before, is_aside=True)) if each.events]


def with_gaps(tally: Tally, others: Sequence[Excerpt], sieve: Sieve) -> Tally:
    """Words that bear on the question, and have a figure that no event has, may tell of one more occasion."""
    zone, stretch = sieve.question.zone, tally.stretch
    figures = {figure for event in tally.events for figure in _FIGURE.findall(event.text)}
    during = (each for each in others if not stretch or stretch.holds(each.day(zone)))
    is_partial = any(not figures.issuperset(_FIGURE.findall(each.text)) for each in during)
    return replace(tally, gaps=[*tally.gaps, "related talk has figures that are not counted"]) if is_partial else tally


def _just_before(stretch: Stretch, sieve: Sieve) -> Stretch | None:
    """To many people, "this week" means the last seven days."""
    today = sieve.question.today
    is_this_week = stretch.holds(today) and stretch.last - stretch.first < _WEEK and stretch.first != stretch.last
    return Stretch(today - _WEEK, stretch.first - timedelta(days=1)) if is_this_week else None
