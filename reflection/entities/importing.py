"""Checks the entities and mentions that are loaded from an export."""

from collections.abc import Mapping
from typing import Any

from django.db.models import QuerySet
from django.utils.translation import gettext as _

from memory.core.errors import Invalid
from memory.memories.models import Memory
from memory.transfer.uploads.loader import Loader
from reflection.entities import given, names
from reflection.entities.models import Entity, Mention
from reflection.signals.models import Signal


def check_entity(loader: Loader, entity: Entity, record: Mapping[str, Any]) -> None:
    entity.given_name = given.checked_name("given_name", entity.given_name)
    entity.given_aliases = list(filter(None, given.checked_aliases(entity.given_aliases)))
    entity.given_keys = given.keys_of(entity)
    entity.edited = entity.edited or bool(entity.given_name or entity.given_aliases)


def drop_unmentioned(entities: QuerySet[Entity]) -> int:
    """What they were said in was erased here, or was here already."""
    return entities.filter(mentions=None).delete()[0]


def check_mention(loader: Loader, mention: Mention, record: Mapping[str, Any]) -> None:
    if not (mention.name.strip() or mention.words.strip()):
        raise Invalid("name", _("May not be blank."))
    if (record.get("memory") is None) == (record.get("signal") is None):
        raise Invalid("memory", _("A mention is of one memory or one signal."))
    mention.keys = names.keys_of(mention.name, mention.relation)


def admit_mentions(loader: Loader, mentions: list[Mention]) -> list[Mention]:
    """A memory or signal that the space already had keeps its own mentions. Each holds only its source's words."""
    added = loader.added(filter(None, (each.memory_id or each.signal_id for each in mentions)))
    texts: dict[Any, str] = {
        **dict(loader.rows(Memory).filter(id__in=added).values_list("id", "text")),
        **dict(loader.rows(Signal).filter(id__in=added).values_list("id", "text")),
    }
    return [each for each in mentions if _is_said(each, texts.get(each.memory_id or each.signal_id, ""))]


def _is_said(mention: Mention, text: str) -> bool:
    return all(words.casefold() in text.casefold() for words in (mention.name, mention.words))
