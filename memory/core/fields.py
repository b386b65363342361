"""These serializer fields read both requests and a vault's files."""

from contextlib import suppress
from datetime import datetime
from typing import Any

from drf_spectacular.utils import extend_schema_field
from rest_framework import serializers

from memory.core.errors import Invalid
from memory.core.validators import Metadata, check_metadata


class Moment(serializers.DateTimeField):
    """A moment is written in ISO 8601. One that names no zone is in the user's time zone."""

    def to_internal_value(self, value: Any) -> datetime:
        # Date arithmetic overflows near the ends of the calendar.
        with suppress(OverflowError):
            moment = super().to_internal_value(value)
            if 1000 <= moment.year <= 9000:
                return moment
        raise serializers.ValidationError("The year must be from 1000 to 9000.")


@extend_schema_field({"type": "object", "additionalProperties": {}})
class MetadataField(serializers.Field[Metadata, Any, Metadata, Any]):
    def to_internal_value(self, data: Any) -> Metadata:
        try:
            return check_metadata("metadata", data)
        except Invalid as error:
            raise serializers.ValidationError(error.message.removeprefix("metadata: ")) from None

    def to_representation(self, value: Metadata) -> Metadata:
        return value
