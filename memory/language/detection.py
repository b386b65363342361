"""Tells which script and which language a text is written in."""

import unicodedata
from typing import Literal

import regex

# Scripts that are written without spaces between words, or that glue particles to them.
UNSPACED = r"\p{Han}\p{Hiragana}\p{Katakana}ー々\p{Hangul}\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}"
UNSPACED_RUN = regex.compile(f"[{UNSPACED}]+")
KANA = regex.compile(r"[\p{Hiragana}\p{Katakana}]")
_HAN, _LATIN, _LETTER = regex.compile(r"\p{Han}"), regex.compile(r"\p{Latin}"), regex.compile(r"\p{L}")
_KANA_BLOCKS, _HAN_BLOCKS = regex.compile("[\u3040-\u30ff]"), regex.compile("[\u3400-\u9fff]")


def language_of(text: str, *, by: Literal["words", "letters", "presence"] = "words") -> str:
    """Returns "zh" or "ja" for a text with enough Han characters or kana, and "en" for any other.

    By "words" they must outnumber the spaces, so that a name in kanji doesn't make an English sentence Chinese. By
    "letters" each outweighs four Latin letters, so that a few English terms don't do the reverse. By "presence" one
    character of the main Unicode blocks is enough, which is how the extraction classifier was trained.
    """
    scripts = (_KANA_BLOCKS, _HAN_BLOCKS) if by == "presence" else (KANA, _HAN)
    kana, han = (len(script.findall(text)) for script in scripts)
    tolerated = text.count(" ") if by == "words" else len(_LATIN.findall(text)) / 4 if by == "letters" else 0
    return "en" if kana + han <= tolerated else "ja" if kana else "zh"


def language_or_script(text: str) -> str:
    """Returns "zh" or "ja", or for any other language the name of its script, such as "latin" or "CYRILLIC"."""
    if (language := language_of(text, by="letters")) != "en":
        return language
    letters = _LETTER.findall(text)
    if len(_LATIN.findall(text)) * 2 >= len(letters):
        return "latin"
    return unicodedata.name(next(letter for letter in letters if not _LATIN.match(letter)), "?").split()[0]


def unspaced_share(text: str) -> float:
    letters = sum(character.isalpha() for character in text)
    return sum(map(len, UNSPACED_RUN.findall(text))) / max(letters, 1)


def is_mostly_unspaced(text: str) -> bool:
    return unspaced_share(text) >= 0.3
