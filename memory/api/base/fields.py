"""Serializer parts that keep to the API's conventions."""

from collections.abc import Mapping
from typing import Any

from rest_framework import serializers
from rest_framework.validators import ProhibitSurrogateCharactersValidator

from memory.core.errors import TooLarge

MOST_ENTRIES = 10_000


class Input(serializers.Serializer[Any]):
    """A request. A misspelt field is refused, since ignoring it could widen a filter or lose data."""

    def to_internal_value(self, data: Any) -> Any:
        if isinstance(data, Mapping):
            if unknown := [name for name in data if name not in self.fields]:
                raise serializers.ValidationError({name: ["Unknown field."] for name in unknown[:20]})
            data = {name: value for name, value in data.items() if value is not None or self._takes_null(name)}
            for name, value in data.items():
                if _entries(self.fields[name], value) > MOST_ENTRIES:
                    raise TooLarge.of(name, f"More than the limit of {MOST_ENTRIES:,} entries.")
        return super().to_internal_value(data)

    def _takes_null(self, name: str) -> bool:
        """Many clients write an unset option as null. Where null means nothing else, it means left out."""
        return self.fields[name].allow_null or self.fields[name].required


def _entries(field: serializers.Field[Any, Any, Any, Any], value: Any) -> int:
    """Counts the entries that DRF would validate one by one, before it looks at their number."""
    if isinstance(field, serializers.ListField) and isinstance(value, list):
        entries = value
    elif isinstance(field, serializers.DictField) and isinstance(value, dict):
        entries = list(value.values())
    else:
        return 1
    if isinstance(field.child, serializers.ListField):
        return sum(max(_entries(field.child, entry), 1) for entry in entries)
    return len(entries)


class Reply(serializers.Serializer[Any]):
    """A reply, read from a model or a dataclass."""


class Text(serializers.CharField):
    """Users' text, exactly as sent."""

    def __init__(self, **options: Any) -> None:
        super().__init__(trim_whitespace=False, **options)
        # It reads each character in Python, and `bodies` has looked already.
        self.validators = [each for each in self.validators if type(each) is not ProhibitSurrogateCharactersValidator]


class PageQuery(Input):
    """The query string of a list. Subclass it to add filters."""

    limit = serializers.IntegerField(default=50, min_value=1, max_value=500)
    offset = serializers.IntegerField(default=0, min_value=0, max_value=1_000_000_000, help_text="Rows to pass over.")
    cursor = serializers.CharField(required=False, help_text="Where to go on, as the page before gave it in `next`.")


class SpacePageQuery(PageQuery):
    space = serializers.CharField(required=False, help_text="An id or a slug. Left out: all that the caller may read.")
