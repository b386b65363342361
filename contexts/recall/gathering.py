"""Gathers what a question needs: what its kind calls for, and then the hits of a search that bear on it."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

from contexts.recall.answers import changes, counting, days, knowing
from contexts.recall.excerpts import Excerpt
from contexts.recall.people import Subject, subjects_of
from contexts.recall.questions import OF_THE_PAST, Question
from contexts.recall.sifting import Sieve
from contexts.recall.tallies import Tally
from memory.search.filters import Filters
from memory.search.services import RELEVANT

# It gives the hits for a query, whether or not they are relevant.
Search = Callable[[str, Filters], list[Excerpt]]

_MOST_STRAY_TURNS = 10


@dataclass(frozen=True)
class Gathered:
    known: Sequence[Excerpt] = ()  # These go before the hits.
    hits: Sequence[Excerpt] = ()
    tallies: Sequence[Tally] = ()


def gather(question: Question, search: Search, earlier_turns: Callable[[], str]) -> Gathered:
    subjects = subjects_of(question)
    found = _gather(question, subjects, search, earlier_turns)
    return replace(found, known=_labelled(found.known, subjects), hits=_labelled(found.hits, subjects))


def _gather(
    question: Question, subjects: Sequence[Subject], search: Search, earlier_turns: Callable[[], str]
) -> Gathered:
    ask, sieve = question.ask, Sieve(question, subjects)
    if ask == "talk":
        return _talk(question, search)
    if ask == "self" and (known := knowing.about_user(question)):
        return Gathered(known)
    if ask == "changes" and (known := changes.all_changes(question)):
        return Gathered(known)
    if ask == "follow":
        before = earlier_turns()
        hits = _relevant(search(f"{before}\n{question.text}".strip(), question.filters))
        return Gathered(() if before else days.last_visit(question), hits)

    hits = search(question.text, question.filters)
    if ask == "who" and subjects:
        known = [*knowing.about_subjects(question, subjects), *days.coming(question, subjects)]
        return Gathered(known, _relevant(hits))
    if ask == "agenda":
        return Gathered(days.coming(question), sieve.answering(hits, strictly=True))
    by_alias = knowing.nearest_about(question, subjects)
    if ask not in OF_THE_PAST:
        suiting = knowing.tastes(sieve) if ask == "advice" else []
        return Gathered(hits=_together(_relevant(hits), suiting, sieve.helping(by_alias) if ask == "advice" else []))
    if ask == "tally" and (tallies := counting.tallies(sieve, hits)):
        others = sieve.answering([hit for hit in hits if not hit.happened_on], strictly=True)
        return Gathered(hits=others, tallies=[counting.with_gaps(each, others, sieve) for each in tallies])
    answering = sieve.answering(hits)
    given = {hit.id for hit in answering}
    more = sieve.helping([each for each in by_alias if each.id not in given])
    coming = sieve.helping(days.nearest_coming(question))
    return Gathered(changes.earlier_states(sieve) if ask == "before" else (), _together(answering, more, coming))


def _talk(question: Question, search: Search) -> Gathered:
    """A conversation that has no episode, or none yet, is given by some of its turns."""
    episodes, filters = days.talked_about(question), days.during(question)
    if not filters or not question.wants("message") or (episodes and not question.stretch):
        return Gathered(episodes)
    told = {(each.conversation, each.day(question.zone)) for each in episodes}
    turns = search(question.text, replace(filters, kinds=("message",)))
    if not question.stretch:
        return Gathered(hits=_relevant(turns))
    stray = [each for each in turns if (each.conversation, each.day(question.zone)) not in told and each.role == "user"]
    return Gathered(episodes, stray[:_MOST_STRAY_TURNS])


def _relevant(hits: Sequence[Excerpt]) -> list[Excerpt]:
    return [hit for hit in hits if hit.relevance >= RELEVANT]


def _together(*groups: Sequence[Excerpt]) -> list[Excerpt]:
    first: dict[object, Excerpt] = {}
    for excerpt in (excerpt for group in groups for excerpt in group):
        first.setdefault(excerpt.id, excerpt)
    return list(first.values())


def _labelled(excerpts: Sequence[Excerpt], subjects: Sequence[Subject]) -> list[Excerpt]:
    def about(excerpt: Excerpt) -> str:
        meant = (each for each in subjects if excerpt.id in each.called and len(each.portrait.aliases) > 1)
        return "; ".join(dict.fromkeys(each.label for each in meant))

    return [replace(each, about=about(each)) for each in excerpts]
