"""This module turns a record of an export into an unsaved row. The file is untrusted, so every value is checked."""

import math
from collections.abc import Mapping
from dataclasses import dataclass
from datetime import date, datetime
from typing import Any
from uuid import UUID

from django.contrib.postgres.fields import ArrayField
from django.core.exceptions import ValidationError
from django.db import models
from django.utils.translation import gettext as _

from memory.core.base_models import Row
from memory.core.errors import Invalid
from memory.core.validators import check_metadata, check_storable, check_text
from memory.identity import access
from memory.transfer.exports.tables import OWNER, Column, Table
from memory.transfer.uploads.loader import Loader

# Users wrote the JSON in these columns. In any other, an id is taken to be a row's, and becomes that row's new one.
_VERBATIM = ("metadata", "tool_calls", "glossary", "profile_fields", "categories")
_DEEPEST = 20
_JSON_TYPES: list[tuple[type[Any], tuple[type, ...]]] = [
    (ArrayField, (list,)),
    (models.BooleanField, (bool,)),
    (models.IntegerField, (int,)),
    (models.FloatField, (int, float)),
    (models.JSONField, (dict, list)),
    (models.Field, (str,)),
]


@dataclass(frozen=True)
class Incoming:
    place: str
    exported_id: UUID
    row: Row
    references: dict[str, UUID]  # The exported id of each foreign key, by field name.


def decode(loader: Loader, table: Table, record: Mapping[str, Any], *, place: str) -> Incoming:
    """A column that the file lacks takes its default, and one that Daybook lacks is passed over."""
    exported_id, row = read_id("id", record.get("id")), table.model()
    for column in table.columns:
        if column.name in record:
            value = read_value(column, record[column.name])
            setattr(row, column.attname, value if column.name in _VERBATIM else _with_new_ids(loader, column, value))
        elif not (column.null or column.has_default()):
            raise Invalid(column.name, _("Is missing."))
    for person in table.people:
        is_owner = record.get(person.name) == OWNER or not person.null
        setattr(row, person.attname, loader.actor.user.id if is_owner else None)
    row.id = loader.new_id(exported_id)
    if table.model.space_path == "space":
        row.space = loader.space  # type: ignore[attr-defined]
    references = {
        column.name: read_id(column.name, record.get(column.name))
        for column in table.references
        if record.get(column.name) is not None or not column.null
    }
    if table.port.check:
        table.port.check(loader, row, record)
    return Incoming(place, exported_id, row, references)


def read_id(name: str, value: object) -> UUID:
    if isinstance(value, str) and (found := access.as_uuid(value)):
        return found
    raise Invalid(name, _("Must be an id."))


def read_value(column: Column, value: Any, *, name: str = "") -> Any:
    name = name or column.name
    if value is None and column.null:
        return None
    expected = next(types for kind, types in _JSON_TYPES if isinstance(column, kind))
    if isinstance(column, models.JSONField) and isinstance(column.get_default(), dict | list):
        expected = (type(column.get_default()),)
    if type(value) not in expected:
        raise Invalid(name, _("Has the wrong type."))
    _check_nested(name, value, depth=0)
    if isinstance(column, ArrayField):
        return [read_value(column.base_field, item, name=name) for item in value]
    try:
        value = column.to_python(value)
        column.run_validators(value)
    except (ValidationError, OverflowError):
        raise Invalid(name, _("Is malformed, too long or out of range.")) from None
    blank = [""] if column.blank or column.null else []
    if column.choices and value not in (*dict(column.flatchoices), column.default, *blank):
        raise Invalid(name, _("Is not one of the known values."))
    is_naive = isinstance(value, datetime) and not value.tzinfo
    if is_naive or (isinstance(value, date) and not 1000 <= value.year <= 9000):
        raise Invalid(name, _("Must be from the year 1000 to 9000, and a time must name its offset."))
    return check_metadata(name, value) if name == "metadata" else value


def _check_nested(name: str, value: object, *, depth: int) -> None:
    if depth > _DEEPEST or (isinstance(value, float) and not math.isfinite(value)):
        raise Invalid(name, _("Is malformed, too long or out of range."))
    if isinstance(value, str):
        (check_storable if depth else check_text)(name, value)
    elif isinstance(value, dict | list):
        for item in [*value, *value.values()] if isinstance(value, dict) else value:
            _check_nested(name, item, depth=depth + 1)


def _with_new_ids(loader: Loader, column: Column, value: Any) -> Any:
    """Ids that no foreign key guards must not reach anyone else's rows either."""
    if isinstance(value, UUID):
        return loader.new_id(value)
    if isinstance(value, list):
        return [_with_new_ids(loader, column, item) for item in value]
    if isinstance(value, dict):
        return {_with_new_ids(loader, column, key): _with_new_ids(loader, column, item) for key, item in value.items()}
    if isinstance(value, str) and isinstance(column, models.JSONField) and (found := access.as_uuid(value)):
        return str(loader.new_id(found))
    return value
