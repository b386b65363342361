"""Finds credentials and card numbers in text, and replaces them with a mask.

Each pattern is anchored at the start of a word or has bounded repeats, so time is linear in the text's length.
Patterns are ASCII: a key is then found right next to Chinese or Japanese text, which has no spaces.
"""

from collections.abc import Callable, Mapping
from functools import cache
from typing import Any

from django.conf import settings

from memory.core.validators import Metadata, check_metadata
from memory.language.masking import cards, credentials


def mask_secrets(text: str, *, known: str = "") -> str:
    """Replaces each credential and card number with a mask. Masking the result again changes nothing.

    A secret that `known` also holds is kept, so that an edit masks only what it adds.
    """
    spared = cache(lambda: _secrets_in(known))
    return _replace(text, lambda secret, mask: secret if secret in spared() else mask)


def masked(text: str) -> str:
    """Masks text that is about to be stored, unless the operator has turned masking off."""
    return mask_secrets(text) if settings.DAYBOOK_MASK_SECRETS else text


def masked_metadata(place: str, metadata: Mapping[str, Any] | None) -> Metadata:
    checked = check_metadata(place, metadata)
    return {key: masked_value(key, value) if isinstance(value, str) else value for key, value in checked.items()}


def masked_value(key: str, value: str) -> str:
    """The key is what tells that a value is a password."""
    label = f"{key}: "
    labelled = masked(label + value)
    return labelled.removeprefix(label) if labelled.startswith(label) else masked(value)


def mask_by_shape(text: str) -> str:
    """Also masks the code and the lists of numbers that only look like secrets. Stored fingerprints were made so."""
    return cards.mask_by_shape(credentials.mask_by_shape(text))


def holds_secret(text: str) -> bool:
    """Tells whether the text holds a credential or card number, or the mask that one left behind."""
    result = mask_secrets(text)
    return credentials.SECRET_MASK in result or cards.CARD_MASK in result


def _replace(text: str, by: Callable[[str, str], str]) -> str:
    """`by` is given each secret and its mask."""
    return cards.replace(credentials.replace(text, by), by)


def _secrets_in(text: str) -> set[str]:
    found = set()

    def note(secret: str, mask: str) -> str:
        found.add(secret)
        return secret

    _replace(text, note)
    return found
