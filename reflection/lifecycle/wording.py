"""Reads a text into the words that a shorter version has to keep."""

import tomllib
import unicodedata
from dataclasses import dataclass
from enum import Enum, auto
from functools import lru_cache
from pathlib import Path

import regex

from memory.language.detection import language_of
from memory.language.negation import NEGATION
from memory.language.numerals import THOUSANDS_COMMA, read_number
from memory.language.terms import terms

_DATA = tomllib.loads(Path(__file__).with_suffix(".toml").read_text("utf-8"))
PATTERNS = {name: regex.compile(text.replace("\n", ""), regex.IGNORECASE) for name, text in _DATA["patterns"].items()}
_LIGHT = frozenset(_DATA["words"]["light"].split())
COMMON = frozenset(terms(word)[0] if word.isascii() else word for word in _DATA["words"]["common"].split())
_NEGATION = {side: pattern.replace("\n", "") for side, pattern in NEGATION["broad"].items()}
_NUMERALS: dict[str, float] = _DATA["numerals"]

_ENGLISH_NUMERAL = "|".join(name for name in _NUMERALS if name.isascii())
_HAN_NUMERALS = "".join(name for name in _NUMERALS if not name.isascii())
_TOKEN = regex.compile(
    rf"(?P<day>{PATTERNS['day'].pattern})"
    rf"|(?P<negation>{_NEGATION['of_what_follows']})|(?P<negation_after>{_NEGATION['of_what_precedes']})"
    rf"|(?P<spelt>\b(?:{_ENGLISH_NUMERAL})(?:[- ](?:{_ENGLISH_NUMERAL}))*\b|[{_HAN_NUMERALS}]+)"
    r"|(?P<number>(?:(?<![\w-])-)?\d+(?:[.:]\d+)*|[\p{Sc}%])"
    r"|(?P<kana>\p{Katakana}[\p{Katakana}ー]*)|(?P<han>\p{Han})"
    r"|(?P<word>[[\p{L}_]--[\p{Han}\p{Hiragana}\p{Katakana}ー]][[\w]--[\p{Han}\p{Hiragana}\p{Katakana}ー]]*[+#]*)",
    regex.IGNORECASE | regex.V1,
)
_CONTRACTION = regex.compile(r"\b(?:can['’]?t|cannot)\b|\bwon['’]t\b|(?<=\w)n['’]t\b", regex.IGNORECASE)


class Role(Enum):
    WORD = auto()
    NAME = auto()
    NUMBER = auto()
    DAY = auto()
    NEGATION = auto()  # Of what follows.
    NEGATION_AFTER = auto()  # Of what came before.


NEGATIONS = (Role.NEGATION, Role.NEGATION_AFTER)


@dataclass(frozen=True)
class Token:
    role: Role
    text: str  # Evened out: a stem, a number in digits, or one Han character.


@lru_cache(maxsize=4000)
def tokens(sentence: str) -> tuple[Token, ...]:
    plain = _CONTRACTION.sub(_spelt_out, THOUSANDS_COMMA.sub("", unicodedata.normalize("NFKC", sentence)))
    is_unspaced = language_of(sentence, by="letters") != "en"
    found = (_token(match, is_unspaced) for match in _TOKEN.finditer(plain))
    return tuple(token for token in found if token)


def without_filler(sentence: str) -> str:
    trimmed: str = PATTERNS["filler"].sub("", sentence)
    if trimmed == sentence or not trimmed.strip(" .。"):
        return sentence
    # Only a light word gets a capital: "iPhone" and "npm" are spelt as they are.
    return trimmed[0].upper() + trimmed[1:] if trimmed.split(" ", 1)[0] in _LIGHT else trimmed


def _spelt_out(contraction: regex.Match[str]) -> str:
    return {"c": "can not", "w": "will not"}.get(contraction[0][0].lower(), " not")


def _token(match: regex.Match[str], is_unspaced: bool) -> Token | None:
    text = match[0]
    match match.lastgroup:
        case "day":
            return Token(Role.DAY, text.lower())
        case "negation":
            return Token(Role.NEGATION, text.lower())
        case "negation_after":
            return Token(Role.NEGATION_AFTER, text)
        case "spelt":
            return Token(Role.NUMBER, f"{read_number(text, _NUMERALS):.0f}")
        case "number":
            return Token(Role.NUMBER, text)
        case "kana":
            return Token(Role.WORD if text in COMMON else Role.NAME, text)
    if text.lower() in _LIGHT and (text[1:].islower() or (len(text) == 1 and (text != "A" or not match.start()))):
        return None
    if match.lastgroup == "han":
        return Token(Role.WORD, text)
    stem = next(iter(terms(text.lower())), text) if text.isalpha() else text.lower()
    is_name = is_unspaced or not text.isalpha() or text != text.lower()
    is_only_first = not match.start() and text.istitle() and stem in COMMON
    return Token(Role.NAME if is_name and not is_only_first else Role.WORD, stem)
