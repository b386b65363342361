"""What is known of the user, of someone else, or of the user's tastes."""

from collections import defaultdict
from collections.abc import Sequence
from itertools import zip_longest

from django.db.models import Q

from contexts.recall.excerpts import KNOWN, Excerpt
from contexts.recall.memories import as_excerpts
from contexts.recall.people import Subject
from contexts.recall.questions import Question
from contexts.recall.sifting import Sieve
from memory.memories.importance import most_important_first
from memory.memories.models import Memory
from memory.search.recallable import nearest_first
from reflection.profile.fields import current_values
from reflection.profile.services import preloaded_lines

Kind = Memory.Kind

MOST_GIVEN = 150
# A taste too many costs a line, and one too few a bad suggestion.
_MAY_SUIT, _SUITS = 0.3, 0.6
_MOST_TASTES, _MOST_FACTS, _MOST_OF_A_SUBJECT = 40, 6, 6


def about_user(question: Question) -> list[Excerpt]:
    """Gives the profile, and then the most important memories of each category in turn."""
    actor, filters = question.actor, question.filters
    if not actor.reaches_personal_space:
        return []
    own = question.current.filter(space=actor.user.personal_space_id, own=True, happened_on=None)
    own = own.exclude(Q(profile_line__edited=True) | Q(profile_line__removed=True))
    lines = [line for line in preloaded_lines(actor, as_of=filters.as_of) if not line.inferred]
    first = [value.memory_id for value in current_values(actor, as_of=filters.as_of).values()]
    first += [line.memory_id for line in lines if line.memory_id and not line.edited]
    rows = {each.id: each for each in own.filter(id__in=first)}
    profile = as_excerpts([rows[each] for each in dict.fromkeys(first) if each in rows], filters)
    written = [
        Excerpt(line.id, "profile", KNOWN, line.space_id, line.text, line.created_at, line.version)
        for line in lines
        if line.edited and question.covers_the_rest and filters.covers(line.created_at)
    ]
    others = own.exclude(id__in=rows)
    by_category = defaultdict(list)
    for memory in others.order_by(*most_important_first())[:MOST_GIVEN]:
        by_category[memory.category_id].append(memory)
    in_turn = [memory for rank in zip_longest(*by_category.values()) for memory in rank if memory]
    return [*written, *profile, *as_excerpts(in_turn, filters)]


def about_subjects(question: Question, subjects: Sequence[Subject]) -> list[Excerpt]:
    """What lasts comes before what happened."""
    about = question.current.filter(id__in=[source for subject in subjects for source in subject.called])
    lasting = about.filter(happened_on=None).order_by(*most_important_first())[:MOST_GIVEN]
    events = about.exclude(happened_on=None).order_by("-happened_on")[:MOST_GIVEN]
    return as_excerpts([*lasting, *events], question.filters)


def nearest_about(question: Question, subjects: Sequence[Subject]) -> list[Excerpt]:
    """Search misses what calls the same person by another name."""
    if not subjects:
        return []
    about = question.current.filter(id__in=[source for subject in subjects for source in subject.called])
    return as_excerpts(nearest_first(about, question.text)[:_MOST_OF_A_SUBJECT], question.filters)


def tastes(sieve: Sieve) -> list[Excerpt]:
    """A taste often names only a title or an artist, which has no word in common with the request."""
    question = sieve.question
    own = question.current.filter(own=True, author=question.actor.user)
    liked = nearest_first(own.filter(kind=Kind.PREFERENCE), question.text)[:_MOST_TASTES]
    facts = nearest_first(own.exclude(kind=Kind.PREFERENCE), question.text)[:_MOST_FACTS]
    suiting = sieve.helping(as_excerpts(liked, question.filters), least=_MAY_SUIT)
    return [*suiting, *sieve.helping(as_excerpts(facts, question.filters), least=_SUITS)]
