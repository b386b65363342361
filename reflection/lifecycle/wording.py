"""Reads a text into the words that a shorter version has to keep. Pure."""

import tomllib
import unicodedata
from dataclasses import dataclass
from enum import Enum, auto
from functools import lru_cache
from importlib.resources import files

import regex

from memory.language.dates.numerals import read_number
from memory.language.text import terms

_DATA = tomllib.loads(files("reflection.lifecycle").joinpath("wording.toml").read_text("utf-8"))
PATTERNS = {name: regex.compile(text.replace("\n", ""), regex.IGNORECASE) for name, text in _DATA["patterns"].items()}
_LIGHT = frozenset(_DATA["words"]["light"].split())
COMMON = frozenset(terms(word)[0] if word.isascii() else word for word in _DATA["words"]["common"].split())
_NUMERALS: dict[str, float] = _DATA["numerals"]

_ENGLISH_NUMERAL = "|".join(name for name in _NUMERALS if name.isascii())
_HAN_NUMERALS = "".join(name for name in _NUMERALS if not name.isascii())
_TOKEN = regex.compile(
    rf"(?P<day>{PATTERNS['day'].pattern})"
    rf"|(?P<negation>{PATTERNS['negation'].pattern})|(?P<negation_after>{PATTERNS['negation_after'].pattern})"
    rf"|(?P<spelt>\b(?:{_ENGLISH_NUMERAL})(?:[- ](?:{_ENGLISH_NUMERAL}))*\b|[{_HAN_NUMERALS}]+)"
    r"|(?P<number>(?:(?<![\w-])-)?\d+(?:[.:]\d+)*|[\p{Sc}%])"
    r"|(?P<kana>\p{Katakana}[\p{Katakana}ー]*)|(?P<han>\p{Han})"
    r"|(?P<word>[[\p{L}_]--[\p{Han}\p{Hiragana}\p{Katakana}ー]][[\w]--[\p{Han}\p{Hiragana}\p{Katakana}ー]]*[+#]*)",
    regex.IGNORECASE | regex.V1,
)
_CONTRACTION = regex.compile(r"\b(?:can['’]?t|cannot)\b|\bwon['’]t\b|(?<=\w)n['’]t\b", regex.IGNORECASE)
_THOUSANDS = regex.compile(r"(?<=\d),(?=\d{3}(?!\d))")
_SENTENCE_END = regex.compile(
    r"(?<=[.!?])(?<!\b(?:Mr|Mrs|Ms|Dr|Prof|St|vs|\p{L}\.\p{L})\.)\s+|(?<=[。！？])\s*|\s*\n\s*"
)
_SCRIPTS = {name: regex.compile(rf"\p{{{name}}}") for name in ("Hiragana", "Katakana", "Han", "Latin")}
_LETTER = regex.compile(r"\p{L}")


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
    plain = _CONTRACTION.sub(_spelt_out, _THOUSANDS.sub("", unicodedata.normalize("NFKC", sentence)))
    is_unspaced = language(sentence) in ("zh", "ja")
    found = (_token(match, is_unspaced) for match in _TOKEN.finditer(plain))
    return tuple(token for token in found if token)


def sentences(text: str) -> list[str]:
    return [sentence for sentence in _SENTENCE_END.split(text.strip()) if sentence]


def join(parts: list[str]) -> str:
    return "".join(part if part.endswith(("。", "！", "？")) else f"{part} " for part in parts).strip()


def language(text: str) -> str:
    """Chinese and Japanese by name; the rest only by their script."""
    count = {name: len(pattern.findall(text)) for name, pattern in _SCRIPTS.items()}
    kana = count["Hiragana"] + count["Katakana"]
    # A name in kanji doesn't make an English sentence Chinese, nor do a few English terms do the reverse.
    if (count["Han"] + kana) * 4 > count["Latin"]:
        return "ja" if kana else "zh"
    letters = _LETTER.findall(text)
    if count["Latin"] * 2 >= len(letters):
        return "latin"
    return unicodedata.name(next(letter for letter in letters if not _SCRIPTS["Latin"].match(letter)), "?").split()[0]


def without_filler(sentence: str) -> str:
    trimmed = PATTERNS["filler"].sub("", sentence)
    return capitalised(trimmed) if trimmed.strip(" .。") and trimmed != sentence else sentence


def capitalised(text: str) -> str:
    """Only a light word: "iPhone" and "npm" are spelt as they are."""
    return text[0].upper() + text[1:] if text.split(" ", 1)[0] in _LIGHT else text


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
