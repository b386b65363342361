"""Finds credentials and card numbers in text, and replaces them with a mask.

Each pattern is anchored at the start of a word or has bounded repeats, so time is linear in the text's length.
Patterns are ASCII: a key is then found right next to Chinese or Japanese text, which has no spaces.
"""

from collections.abc import Callable
from functools import cache

from memory.language.masking import cards, credentials
from memory.language.masking.cards import CARD_MASK
from memory.language.masking.credentials import SECRET_MASK

__all__ = ["CARD_MASK", "SECRET_MASK", "holds_secret", "mask_by_shape", "mask_secrets"]


def mask_secrets(text: str, *, known: str = "") -> str:
    """The text with each credential and card number replaced by a mask. Masking it again changes nothing.

    Those that `known` holds too stay, so that an edit masks only what it adds.
    """
    spared = cache(lambda: _secrets_in(known))
    return _replace(text, lambda secret, mask: secret if secret in spared() else mask)


def mask_by_shape(text: str) -> str:
    """Also masks the code and the lists of numbers that only look like secrets. Stored fingerprints were made so."""
    return cards.mask_by_shape(credentials.mask_by_shape(text))


def holds_secret(text: str) -> bool:
    """Whether the text holds a credential or card number, or the mask that one left behind."""
    masked = mask_secrets(text)
    return SECRET_MASK in masked or CARD_MASK in masked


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
