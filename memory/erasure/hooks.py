"""Through these lists the higher apps remove what they made from erased data. `config.wiring.hooks` fills them."""

from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any
from uuid import UUID

from django.db.models import Model, QuerySet

from memory.conversations.models import Round
from memory.identity.access import Actor
from memory.identity.models import Space


@dataclass(frozen=True)
class Erased:
    """This describes what is about to leave one space. Its rows still exist."""

    space: Space
    rows: Sequence[QuerySet[Any]]  # Notes, memories, rounds and messages; also messages that lose only a quote.
    texts: Collection[str] = ()  # Their words. Empty for a stream or a space, which hold too many.
    quotes: Collection[str] = ()  # Statements that go wherever in the space they stand.
    unlearned: Collection[UUID] = ()  # Messages that take along what was learned from them.
    is_clear: bool = False  # Rounds are deleted. What they taught stays, or is erased in a step of its own.

    def among(self, ids: Collection[UUID | str]) -> set[UUID]:
        """Returns those of the ids that are being erased."""
        return {found for rows in self.rows for found in rows.filter(pk__in=ids).values_list("pk", flat=True)}


# Each removes copies of erased text. It may return counts, and must change only the database.
erase_traces: list[Callable[[Erased], Mapping[str, int] | None]] = []
# Each names the memories from which the given ones were made. Those say the same, so they go too.
find_origins: list[Callable[[Space, Collection[UUID]], Iterable[UUID]]] = []
# Each drops its references to the given memories, just before they are erased.
memories_erasing: list[Callable[[Space, Collection[UUID]], None]] = []
# Each repeats, after a restore, the erasures that it knows only by their tombstones.
erase_again: list[Callable[[], None]] = []

# These run in the transaction of any delete or clear. The data source is that of a whole stream, or else None.
rounds_deleting: list[Callable[[QuerySet[Round], str | None], None]] = []
# These run outside any transaction, just before the cleanup deletes rounds. It spares those that stay unreflected.
rounds_expiring: list[Callable[[QuerySet[Round]], None]] = []
# These run once in each cleanup, whether or not any round has expired.
cleaning_up: list[Callable[[], None]] = []

# What the rounds taught is counted beforehand, then erased, or trashed for a caller who may not erase.
count_learned: list[Callable[[Actor, QuerySet[Round]], Mapping[type[Model], int]]] = []
erase_learned: list[Callable[[Actor, QuerySet[Round]], int]] = []
trash_learned: list[Callable[[Actor, QuerySet[Round]], int]] = []
