"""Checks and stores the names that people give an entity."""

from collections.abc import Iterable, Sequence

from django.utils.translation import gettext as _

from memory.core.errors import Invalid
from memory.core.validators import check_name
from memory.language.folding import fold
from memory.language.masking import masked
from reflection.entities import names
from reflection.entities.models import Entity
from reflection.entities.portraits import Portrait

MOST_ALIASES = 100


def checked_name(field: str, name: str) -> str:
    # A mask can be longer than its secret.
    return check_name(field, masked(check_name(field, name, blank=True).strip()), blank=True)


def checked_aliases(aliases: Sequence[str]) -> list[str]:
    if len(aliases) > MOST_ALIASES:
        raise Invalid("aliases", _("Holds more than %(limit)s aliases.") % {"limit": MOST_ALIASES})
    return [checked_name("aliases", alias) for alias in aliases]


def unsaid(portrait: Portrait, aliases: Iterable[str]) -> list[str]:
    """Leaves out the aliases that it has anyway. A copy of one that a memory uses would outlive that memory."""
    said = (text for each in portrait.mentions for text in (each.name, each.words))
    had, new = {"", fold(portrait.entity.given_name), *map(fold, said)}, dict[str, str]()
    for alias in aliases:
        new.setdefault(fold(alias), alias)
    return [alias for folded, alias in new.items() if folded not in had]


def keys_of(entity: Entity) -> list[str]:
    keys = (key for name in (entity.given_name, *entity.given_aliases) for key in names.keys_of(name))
    return list(dict.fromkeys(keys))


def save(entity: Entity) -> None:
    entity.given_keys, entity.edited = keys_of(entity), True
    entity.save()
