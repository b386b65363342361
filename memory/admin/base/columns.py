"""What a column shows in the reader's language, as SQL, so that a list can search and sort by it."""

from collections.abc import Mapping
from typing import Any

from django.db.models import Case, F, TextField, Value, When
from django.utils.translation import gettext as _
from django_stubs_ext import StrOrPromise

from memory.identity.models import Space


def labelled(field: str, labels: Mapping[Any, StrOrPromise]) -> Case:
    cases = (When(**{field: value}, then=Value(str(label))) for value, label in labels.items())
    return Case(*cases, default=Value(""), output_field=TextField())


def space_title(prefix: str = "space__") -> Case:
    personal = When(**{f"{prefix}kind": Space.Kind.PERSONAL}, then=Value(_("Personal")))
    return Case(personal, default=F(f"{prefix}name"), output_field=TextField())
