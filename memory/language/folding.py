"""Evens out letter case, width, accents and vowel marks. Changing what `fold` returns outdates stored passages."""

import unicodedata

import regex

# A table for `str.translate` that gives ASCII for full-width forms, special spaces and the curly apostrophe.
NARROW = {wide: wide - 0xFEE0 for wide in range(0xFF01, 0xFF5F)} | str.maketrans("’\u3000\u00a0", "'  ")
# The lower case of İ is two characters.
_IN_PLACE = NARROW | str.maketrans("\t\r\nİ", "   i")
# A kana's voicing mark makes another sound, so only marks on alphabets are accents.
_ACCENT = regex.compile(r"(?<=[\p{Latin}\p{Greek}\p{Cyrillic}]\p{Mn}*)\p{Mn}|[\p{Cf}\p{Variation_Selector}]")
# Writers of Hebrew, Arabic and Syriac mostly leave these out. Hamza and madda are spelling, so they stay.
_VOWEL_MARK = (
    r"[\u0591-\u05bd\u05bf\u05c1\u05c2\u05c4\u05c5\u05c7\ufb1e\u034f"  # Niqqud, cantillation and their joiner
    r"\u0640\u064b-\u0652\u0656-\u065e\u0670"  # Tatweel and harakat
    r"\u0610-\u061a\u06d6-\u06dc\u06df-\u06e8\u06ea-\u06ed\u08ca-\u08ff"  # Marks of recitation
    r"\u0711\u0730-\u074a]"  # Syriac points
)
_ACCENT_OR_VOWEL = regex.compile(f"{_ACCENT.pattern}|{_VOWEL_MARK}")
_STROKED = str.maketrans({"ø": "o", "ł": "l", "đ": "d", "ı": "i", "æ": "ae", "œ": "oe"})


def fold(text: str) -> str:
    return fold_case(fold_width_and_accents(text))


def fold_keeping_vowels(text: str) -> str:
    """Folds all but the vowel marks of Hebrew and Arabic, which can tell two statements apart."""
    return fold_case(_without(_ACCENT, text))


def fold_in_place(text: str) -> str:
    """Folds only case, width and white space. Every character keeps its place, so a match fits the original too."""
    return text.translate(_IN_PLACE).lower()


def fold_width_and_accents(text: str) -> str:
    # The wasla is a vowel mark too, though Unicode has it only as part of its letter.
    return _without(_ACCENT_OR_VOWEL, text).replace("\u0671", "\u0627")


def fold_case(text: str) -> str:
    return text.lower() if text.isascii() else text.casefold().translate(_STROKED)


def _without(marks: regex.Pattern[str], text: str) -> str:
    if text.isascii():
        return text
    return unicodedata.normalize("NFC", marks.sub("", unicodedata.normalize("NFKD", text)))
