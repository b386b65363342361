"""Evens out letter case, width and accents. Changing what `fold` returns needs `daybook reindex`."""

import unicodedata

import regex

# A table for `str.translate` that gives ASCII for full-width forms, special spaces and the curly apostrophe.
NARROW = {wide: wide - 0xFEE0 for wide in range(0xFF01, 0xFF5F)} | str.maketrans("’\u3000\u00a0", "'  ")
# The lower case of İ is two characters.
_IN_PLACE = NARROW | str.maketrans("\t\r\nİ", "   i")
# A kana's voicing mark makes another sound, so only marks on alphabets are accents.
_ACCENT = regex.compile(r"(?<=[\p{Latin}\p{Greek}\p{Cyrillic}]\p{Mn}*)\p{Mn}|[\p{Cf}\p{Variation_Selector}]")
_STROKED = str.maketrans({"ø": "o", "ł": "l", "đ": "d", "ı": "i", "æ": "ae", "œ": "oe"})


def fold(text: str) -> str:
    return fold_case(fold_width_and_accents(text))


def fold_in_place(text: str) -> str:
    """Folds only case, width and white space. Every character keeps its place, so a match fits the original too."""
    return text.translate(_IN_PLACE).lower()


def fold_width_and_accents(text: str) -> str:
    if text.isascii():
        return text
    return unicodedata.normalize("NFC", _ACCENT.sub("", unicodedata.normalize("NFKD", text)))


def fold_case(text: str) -> str:
    return text.lower() if text.isascii() else text.casefold().translate(_STROKED)
