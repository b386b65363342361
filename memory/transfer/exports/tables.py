"""This module works out an export's files and their columns from the data policies and the ports."""

from dataclasses import dataclass
from functools import cache, cached_property
from typing import Any, TypeAlias

from django.db.models import Field, ForeignKey, Q, UniqueConstraint

from memory.core.base_models import Row
from memory.identity import data_policy
from memory.identity.models import User
from memory.transfer.exports.ports import Key, Port, ports

FORMAT = "daybook-export"
VERSION = 1
MANIFEST = "manifest.json"
SETTINGS = "settings.json"
OWNER = "me"  # It stands for the export's user. Anyone else is null.

Column: TypeAlias = "Field[Any, Any]"
Reference: TypeAlias = "ForeignKey[Any, Any]"


@dataclass(frozen=True)
class Table:
    model: type[Row]

    @property
    def name(self) -> str:
        return self.model.__name__.lower()

    @property
    def file(self) -> str:
        return f"data/{self.name}.jsonl"

    @property
    def port(self) -> Port:
        return ports.get(self.model, Port())

    @property
    def is_imported(self) -> bool:
        return not data_policy.policies[self.model].left_out_of_import

    @property
    def parent(self) -> str:
        """Names the foreign key to the row that this one is a part of, as a revision is of its note, or is blank."""
        return self.model.space_path.rpartition("__")[0].partition("__")[0]

    @cached_property
    def columns(self) -> list[Column]:
        plain = [column for column in self.model._meta.fields if not column.is_relation]
        return [column for column in plain if column.name not in self.port.derived]

    @cached_property
    def people(self) -> list[Reference]:
        return [column for column in _foreign_keys(self.model) if column.related_model is User]

    @cached_property
    def references(self) -> list[Reference]:
        return [column for column in _foreign_keys(self.model) if column.related_model in _exported_models()]

    @cached_property
    def keys(self) -> list[Key]:
        if self.port.keys is not None:
            return list(self.port.keys)
        unique = [found for found in self.model._meta.constraints if isinstance(found, UniqueConstraint)]
        single = [column.name for column in self.references if column.unique]
        return [
            *(Key(found.fields, found.condition or Q()) for found in unique if found.fields),
            *(Key([name], Q(**{f"{name}__isnull": False})) for name in single),
        ]

    def comes_later(self, reference: Reference) -> bool:
        """Tells whether the row that the reference leads to may not have been read yet."""
        order = list(tables().values())
        return order.index(table_of(reference)) >= order.index(self)


@cache
def tables() -> dict[str, Table]:
    """Returns the tables by file name. As far as possible, each comes after those that it refers to."""
    ordered: list[type[Row]] = []

    def visit(model: type[Row], above: tuple[type[Row], ...]) -> None:
        if model in ordered or model in above:
            return
        for reference in Table(model).references:
            target: Any = reference.related_model
            if not (reference.null and _needs(target, model)):
                visit(target, (*above, model))
        ordered.append(model)

    for model in _exported_models():
        visit(model, ())
    return {Table(model).file: Table(model) for model in ordered}


def table_of(reference: Reference) -> Table:
    return next(table for table in tables().values() if table.model is reference.related_model)


def _needs(model: type[Row], other: type[Row]) -> bool:
    return any(column.related_model is other and not column.null for column in _foreign_keys(model))


def _exported_models() -> list[type[Row]]:
    held = [model for model, policy in data_policy.policies.items() if not policy.left_out_of_export]
    return [model for model in held if issubclass(model, Row) and model.space_path]


def _foreign_keys(model: type[Row]) -> list[Reference]:
    return [column for column in model._meta.fields if isinstance(column, ForeignKey)]
