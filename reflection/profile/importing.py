"""Checks the values of profile fields that are loaded from an export."""

from collections.abc import Mapping
from typing import Any

from django.utils.translation import gettext as _

from memory.core.errors import Invalid
from memory.core.validators import check_name
from memory.memories.models import Memory
from memory.transfer.uploads.loader import Loader
from reflection.profile.models import FieldValue


def check_value(loader: Loader, row: FieldValue, record: Mapping[str, Any]) -> None:
    if "/" in check_name("name", row.name):  # No route could remove it.
        raise Invalid("name", _("Is malformed, too long or out of range."))
    if not (row.removed or row.value.strip()):
        raise Invalid("value", _("May not be blank."))


def admit_values(loader: Loader, rows: list[FieldValue]) -> list[FieldValue]:
    """A value is its memory's own words, so that it is erased with them."""
    texts = dict(loader.rows(Memory).filter(id__in=[row.memory_id for row in rows]).values_list("id", "text"))
    return [row for row in rows if row.value in texts[row.memory_id]]
