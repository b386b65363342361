"""A port says how a model travels in an export. `config.wiring.export_ports` lists those that need one."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from django.db.models import Model, Q, QuerySet

from memory.transfer.uploads.loader import Loader


@dataclass(frozen=True)
class Key:
    """A key names the fields by which an exported row is matched with one that the space already has."""

    fields: Sequence[str]
    condition: Q = field(default_factory=Q)


@dataclass(frozen=True)
class Port:
    derived: Sequence[str] = ()  # Columns that aren't exported, since `check` works them out again.
    computed: Sequence[str] = ()  # Properties that are exported too.
    ordered: Callable[[QuerySet[Any]], QuerySet[Any]] = lambda rows: rows.order_by("created_at", "id")
    keys: Sequence[Key] | None = None  # By default, the keys are the model's unique constraints.
    cites: Sequence[str] = ()  # Foreign keys that may also lead to what the importer can read in a shared space.
    made_into: str = ""  # A foreign key to a row that holds this one's words, and so can't come without it.
    joins_parent: bool = False  # Its rows may be added to a parent that the space already had.
    needs_person: bool = False  # An agent key may not make such rows.
    needs_ledger: bool = True  # Its rows are memories, or change with them.
    lock: Callable[[list[Any]], None] | None = None  # It takes the locks for new rows whose references are resolved.
    # It gets a row and its record before references are resolved, and raises `Invalid` for what no service would store.
    check: Callable[[Loader, Any, Mapping[str, Any]], object] | None = None
    # It fits new rows to the space, and returns those to add.
    admit: Callable[[Loader, list[Any]], list[Any]] | None = None
    settle: Callable[[list[Any]], None] | None = None  # It gets each batch that was added.
    # It gets all that was added, at the end, and may return how many of them it dropped.
    finish: Callable[[QuerySet[Any]], int | None] | None = None


ports: dict[type[Model], Port] = {}
