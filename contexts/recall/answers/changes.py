"""What has changed, and how something was before."""

from collections import defaultdict
from dataclasses import replace

from django.db.models import Q, QuerySet
from django.db.models.functions import TruncDate

from contexts.recall.excerpts import Excerpt
from contexts.recall.memories import as_excerpts
from contexts.recall.questions import Question
from contexts.recall.sifting import Sieve
from memory.memories.models import Memory
from memory.search.recallable import in_force, nearest_first

MOST_CHANGES, MOST_JUDGED = 60, 8
_LONGEST_CHAIN = 10


def all_changes(question: Question) -> list[Excerpt]:
    """Gives each ended memory beside what replaced it, the latest first. Milestones and doubts follow."""
    ended = _during(_ended(question), "ended_at", question).order_by("-ended_at")
    news = question.current.filter(Q(kind=Memory.Kind.MILESTONE) | Q(doubted_by__isnull=False), own=True)
    latest = _during(news, "at", question).order_by("-at")[:MOST_CHANGES]
    return [*_side_by_side(question, list(ended[:MOST_CHANGES])), *as_excerpts(latest, question.filters)]


def earlier_states(sieve: Sieve) -> list[Excerpt]:
    question = sieve.question
    ended = list(nearest_first(_ended(question), question.text)[:MOST_JUDGED])
    chains = _side_by_side(question, ended)
    meant = {each.change for each in sieve.helping(chains[: 2 * MOST_JUDGED])}
    return [each for each in chains if each.change in meant]


def _ended(question: Question) -> QuerySet[Memory]:
    """An event that was corrected is no change."""
    return question.memories.exclude(in_force(question.filters)).filter(happened_on=None)


def _during(memories: QuerySet[Memory], field: str, question: Question) -> QuerySet[Memory]:
    if not question.stretch:
        return memories
    by_day = memories.alias(day=TruncDate(field, tzinfo=question.zone))
    return by_day.filter(day__gte=question.stretch.first, day__lte=question.stretch.last)


def _side_by_side(question: Question, ended: list[Memory]) -> list[Excerpt]:
    """Follows each to what holds now. Those that lead to the same memory are one change, in the order said."""
    rows, latest = {each.id: each for each in ended}, ended
    for _step in range(_LONGEST_CHAIN):
        if wanted := {each.superseded_by_id for each in latest if each.superseded_by_id} - rows.keys():
            latest = list(question.memories.filter(id__in=wanted))
            rows |= {each.id: each for each in latest}
    chains = defaultdict(list)
    for excerpt in as_excerpts(rows.values(), question.filters):
        last, seen = rows[excerpt.id], set()
        while last.superseded_by_id in rows and last.id not in seen:
            seen.add(last.id)
            last = rows[last.superseded_by_id]
        chains[last.id].append(excerpt)
    return [
        replace(each, change=last, sequence=place)
        for last, members in chains.items()
        for place, each in enumerate(sorted(members, key=lambda each: (each.id == last, each.at)))
    ]
