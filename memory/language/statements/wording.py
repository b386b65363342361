"""Evens out the differences of wording that don't change what is said."""

import unicodedata

import regex

from memory.language.folding import fold
from memory.language.numerals import read_number
from memory.language.statements.rules import Language
from memory.language.terms import terms

Words = tuple[str, ...]

_WORD = regex.compile(
    r"(?<!\w)-?\d+(?:[.:]\d+)*|\d+|[\p{Katakana}ー]+|[\p{Han}\p{Hiragana}]|[\p{S}%]"
    r"|[[\p{L}\p{M}\d_]--[\p{Han}\p{Hiragana}\p{Katakana}ー]]+",
    regex.V1,
)
_THOUSANDS = regex.compile(r"(?<=\d),(?=\d{3}\b)", regex.ASCII)


def normalise(text: str, language: Language) -> str:
    text = _THOUSANDS.sub("", unicodedata.normalize("NFKC", text).replace("’", "'"))
    text = language.cues["number"].sub(lambda found: f"{read_number(found[0], language.numbers):.0f}", text)
    for pattern, replacement in language.rewrites:
        text = pattern.sub(replacement, text)
    return text


def plain_words(text: str, language: Language) -> Words:
    return tuple(word for word in _WORD.findall(fold(text)) if word not in language.light_words)


def stems(text: str, language: Language) -> Words:
    return tuple(terms(word)[0] if word.isascii() and word.isalpha() else word for word in plain_words(text, language))
