"""What was talked about, and what is coming."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from datetime import date, datetime, time

from contexts.packing.signals import signal_block
from contexts.recall.excerpts import KNOWN, Excerpt
from contexts.recall.people import Subject
from contexts.recall.questions import Question
from memory.ai.likeness import NEAR, likeness
from memory.episodes.models import Episode
from memory.search.episodes import recallable_episodes
from memory.search.filters import Filters

MOST_EPISODES, LAST_EPISODES, LAST_VISITS = 60, 3, 5
_MOST_COMPARED, _NEAREST = 30, 2


def during(question: Question) -> Filters | None:
    """Narrows the filters to the days that were asked about. None where the two have no day in common."""
    filters, stretch = question.filters, question.stretch
    if not stretch:
        return filters
    since = datetime.combine(max(stretch.first, date(2, 1, 1)), time.min, question.zone)
    until = datetime.combine(min(stretch.last, question.today), time.max, question.zone)
    since, until = max(since, filters.since or since), min(until, filters.until or until)
    return replace(filters, since=since, until=until) if since <= until else None


def talked_about(question: Question) -> list[Excerpt]:
    """Gives the episodes of those days, or the last few if no day is named."""
    if not (filters := during(question)) or not question.wants("episode"):
        return []
    episodes = recallable_episodes(question.actor, filters, question.project)
    return _as_excerpts(episodes[: MOST_EPISODES if question.stretch else LAST_EPISODES])


def last_visit(question: Question) -> list[Excerpt]:
    """Gives the last episode, and the last before it that left something open."""
    if not question.wants("episode"):
        return []
    latest = list(recallable_episodes(question.actor, question.filters, question.project)[:LAST_VISITS])
    return _as_excerpts([*latest[:1], *[each for each in latest[1:] if each.open][:1]])


def coming(question: Question, about: Sequence[Subject] | None = None) -> list[Excerpt]:
    return [
        Excerpt(
            *(signal.id, "signal", KNOWN, signal.space_id, signal.text, signal.at, signal.version),
            written=signal_block(signal, today=question.today, zone=question.zone),
        )
        for signal in question.signals
        if about is None or any(signal.id in each.called for each in about)
    ]


def nearest_coming(question: Question) -> list[Excerpt]:
    """Search doesn't cover signals."""
    scored = [(likeness(question.text, each.text), each) for each in coming(question)[:_MOST_COMPARED]]
    return [each for score, each in sorted(scored, key=lambda pair: -pair[0])[:_NEAREST] if score >= NEAR]


def _as_excerpts(episodes: Iterable[Episode]) -> list[Excerpt]:
    return [
        Excerpt(
            *(each.id, "episode", KNOWN, each.space_id, each.text, each.at, each.version),
            data_source=each.data_source or None,
            conversation=each.conversation or None,
        )
        for each in episodes
    ]
