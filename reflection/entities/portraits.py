"""Says what an entity is called and what it is to the user, from its mentions and what people have set."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from operator import attrgetter

from django.db.models import Q, QuerySet

from memory.language.folding import fold
from memory.memories.models import Memory
from reflection.entities import names
from reflection.entities.models import Entity, Mention
from reflection.signals.models import Signal

THROWN_OUT = Q(memory__status__in=[Memory.Status.REJECTED, Memory.Status.TRASHED]) | Q(
    signal__closed_as=Signal.Status.TRASHED
)


@dataclass(frozen=True)
class Portrait:
    entity: Entity
    mentions: Sequence[Mention]  # In the order said.

    @cached_property
    def names(self) -> list[str]:
        given = [self.entity.given_name, *self.entity.given_aliases]
        return _distinct([*given, *(each.name for each in self.mentions)])

    @property
    def name(self) -> str:
        said = max((each.name for each in self.mentions), key=names.length_of, default="")
        return self.entity.given_name or said or next(iter(self.aliases), "")

    @property
    def aliases(self) -> list[str]:
        return _distinct([*self.names, *(each.words for each in self.mentions)])

    @property
    def relation(self) -> str:
        if self.entity.given_relation is not None:
            return self.entity.given_relation
        return next((each.relation for each in reversed(self.mentions) if each.relation), "")

    @cached_property
    def roles(self) -> list[str]:
        """The words in which its relation was given, such as "my dentist"."""
        return _distinct(each.words for each in self.mentions)


def standing_mentions() -> QuerySet[Mention]:
    return Mention.objects.exclude(THROWN_OUT)


def portray(entities: Iterable[Entity], mentions: QuerySet[Mention] | None = None) -> list[Portrait]:
    """An entity is drawn from those of its mentions that are among `mentions`."""
    entities, by_entity = list(entities), defaultdict(list)
    for mention in (standing_mentions() if mentions is None else mentions).filter(entity__in=entities):
        by_entity[mention.entity_id].append(mention)
    return [Portrait(each, sorted(by_entity[each.id], key=attrgetter("at", "created_at"))) for each in entities]


def _distinct(texts: Iterable[str]) -> list[str]:
    first: dict[str, str] = {}
    for text in filter(None, texts):
        first.setdefault(fold(text), text)
    return list(first.values())
