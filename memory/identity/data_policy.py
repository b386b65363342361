"""Work that spans the apps. Each subject joins from its `holdings` module; a test fails for a model that hasn't."""

from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass
from uuid import UUID

from django.db.models import Model, Q, QuerySet

from memory.identity.access import Actor
from memory.identity.models.spaces import Space


@dataclass(frozen=True)
class Holding:
    model: type[Model]
    erased_with: str
    left_out_of_export: str
    left_out_of_import: str
    counted_as: str
    in_trash: Q | None


@dataclass(frozen=True)
class Erased:
    """What is about to leave one space. Its rows still exist."""

    space: Space
    rows: Sequence[QuerySet[Model]]  # Notes, memories, rounds and messages; also messages that lose only a quote.
    texts: Collection[str] = ()  # Their words. Empty for a stream or a space, which hold too many.
    quotes: Collection[str] = ()  # Statements that go wherever in the space they stand.
    unlearned: Collection[UUID] = ()  # Messages that take along what was learned from them.

    def among(self, ids: Collection[UUID | str]) -> set[UUID]:
        """Those of the ids that are being erased."""
        return {found for rows in self.rows for found in rows.filter(pk__in=ids).values_list("pk", flat=True)}


PendingCounter = Callable[[Actor], int]
TraceEraser = Callable[[Erased], Mapping[str, int] | None]
MemoryFinder = Callable[[Space, Collection[UUID]], Iterable[UUID]]
MemoryEraser = Callable[[Space, Collection[UUID]], object]

holdings: dict[type[Model], Holding] = {}
pending_counters: list[PendingCounter] = []
trace_erasers: list[TraceEraser] = []
origin_finders: list[MemoryFinder] = []
memory_erasers: list[MemoryEraser] = []


def hold(
    model: type[Model],
    *,
    erased_with: str,
    left_out_of_export: str = "",
    left_out_of_import: str = "",
    counted_as: str = "",
    in_trash: Q | None = None,
) -> None:
    """Says how a model's rows are erased and exported.

    `erased_with` is a chain of cascading foreign keys that ends at a space, a user or a tenant, such as "note__space";
    it is blank for a model that holds nobody's data. Rows go into their owner's export, unless `left_out_of_export`
    says why not, and come back from it, unless `left_out_of_import` does (see also `memory.transfer.exports.ports`).
    `counted_as` names the figure that they add to when an erasure is confirmed. Rows that match `in_trash` go when
    their space's trash is emptied.
    """
    holdings[model] = Holding(model, erased_with, left_out_of_export, left_out_of_import, counted_as, in_trash)


def counts_pending(counter: PendingCounter) -> PendingCounter:
    """Joins a count of the background work still owed on an actor's data."""
    pending_counters.append(counter)
    return counter


def on_erasure(eraser: TraceEraser) -> TraceEraser:
    """Joins the removal of copies of erased text. It may return counts, and must change only the database."""
    trace_erasers.append(eraser)
    return eraser


def finds_origins(finder: MemoryFinder) -> MemoryFinder:
    """Joins a function that names the memories from which these were made. They say the same, so they go too."""
    origin_finders.append(finder)
    return finder


def before_memories_are_erased(eraser: MemoryEraser) -> MemoryEraser:
    """Joins a function that lets go of these memories."""
    memory_erasers.append(eraser)
    return eraser
