"""Finds the entities that a question names, under any alias, and the memories that are about them."""

from dataclasses import dataclass
from functools import cached_property
from uuid import UUID

from django.db.models import Q

from contexts.recall.questions import Question
from memory.identity import access
from memory.language.folding import fold
from reflection.entities import matching
from reflection.entities.models import Entity, Mention
from reflection.entities.portraits import Portrait, portray
from reflection.reader.tags import Named

MOST_NAMED = 4


@dataclass(frozen=True)
class Subject:
    """`named` is how the question put it."""

    named: Named
    portrait: Portrait

    @cached_property
    def called(self) -> dict[UUID, str]:
        """What each memory or signal that mentions it calls it."""
        mentions = self.portrait.mentions
        return {source: each.name or each.words for each in mentions if (source := each.memory_id or each.signal_id)}

    @property
    def label(self) -> str:
        name, roles = self.portrait.name, self.portrait.roles
        role = roles[-1] if roles and self.portrait.entity.given_relation is None else self.portrait.relation
        return f"{name} ({role})" if role and fold(role) != fold(name) else name

    def reworded(self, question: str, source: UUID, text: str) -> str:
        """Puts into the question what a memory calls the same person, unless the memory has the question's word too."""
        asked = self.named.name or self.named.words
        return question if fold(asked) in fold(text) else question.replace(asked, self.called.get(source, asked))


def subjects_of(question: Question) -> list[Subject]:
    """An alias counts only if it was given in words that may be recalled here."""
    if not question.named and question.ask != "who":
        return []
    usable = Mention.objects.filter(Q(memory__in=question.memories) | Q(signal__in=question.signals))
    entities = access.readable(question.actor, Entity)
    meant = [
        (named, fit.entity)
        for named in matching.with_known(question.text, question.named, usable)[:MOST_NAMED]
        for fit in matching.best_fits(named, matching.candidates(named, entities, usable))[0][:MOST_NAMED]
    ]
    portraits = portray([entity for _named, entity in meant], usable)
    return [Subject(named, portrait) for (named, _entity), portrait in zip(meant, portraits, strict=True)]
