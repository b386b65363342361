"""Masks what is about to be stored, unless the operator has turned masking off."""

from collections.abc import Mapping
from typing import Any

from django.conf import settings

from memory.core.validators import Metadata, check_metadata
from memory.language.masking import mask_secrets


def masked(text: str) -> str:
    return mask_secrets(text) if settings.DAYBOOK_MASK_SECRETS else text


def masked_metadata(place: str, metadata: Mapping[str, Any] | None) -> Metadata:
    checked = check_metadata(place, metadata)
    return {key: masked_value(key, value) if isinstance(value, str) else value for key, value in checked.items()}


def masked_value(key: str, value: str) -> str:
    """The key is what tells that a value is a password."""
    label = f"{key}: "
    labelled = masked(label + value)
    return labelled.removeprefix(label) if labelled.startswith(label) else masked(value)
