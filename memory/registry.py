"""Work that spans the apps. Each subject joins from its `holdings` module; a test fails for a model that hasn't."""

from collections.abc import Callable
from dataclasses import dataclass

from django.db.models import Model

from memory.access import Actor
from memory.spaces.models import Space

PendingCounter = Callable[[Actor], int]
SpaceEraser = Callable[[Space], None]


@dataclass(frozen=True)
class Holding:
    model: type[Model]
    erased_with: str
    left_out_of_export: str


holdings: dict[type[Model], Holding] = {}
pending_counters: list[PendingCounter] = []
space_erasers: list[SpaceEraser] = []


def hold(model: type[Model], *, erased_with: str, left_out_of_export: str = "") -> None:
    """Says how a model's rows are erased and exported.

    `erased_with` is a chain of cascading foreign keys that ends at a space, a user or a tenant, such as "note__space";
    it is blank for a model that holds nobody's data. Rows go into their owner's export, unless `left_out_of_export`
    says why not.
    """
    holdings[model] = Holding(model, erased_with, left_out_of_export)


def counts_pending(counter: PendingCounter) -> PendingCounter:
    """Joins a count of the background work still owed on an actor's data."""
    pending_counters.append(counter)
    return counter


def before_space_is_erased(eraser: SpaceEraser) -> SpaceEraser:
    """Joins the removal of what no foreign key reaches, such as stored files."""
    space_erasers.append(eraser)
    return eraser
