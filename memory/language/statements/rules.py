"""Loads each language's patterns, and evens out wording with them. `data/en.toml` explains the entries."""

import tomllib
import unicodedata
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any, TypeAlias

import regex

from memory.language.folding import fold_keeping_vowels
from memory.language.negation import NEGATION
from memory.language.numerals import read_number
from memory.language.terms import terms

Pattern: TypeAlias = regex.Pattern[str]
Words = tuple[str, ...]

_WORD = regex.compile(
    r"(?<!\w)-?\d+(?:[.:]\d+)*|\d+|[\p{Katakana}ー]+|[\p{Han}\p{Hiragana}]|[\p{S}%]"
    r"|[[\p{L}\p{M}\d_]--[\p{Han}\p{Hiragana}\p{Katakana}ー]]+",
    regex.V1,
)
_THOUSANDS = regex.compile(r"(?<=\d),(?=\d{3}\b)", regex.ASCII)
_PART = regex.compile(r"\{([a-z_]+)\}")


@dataclass(frozen=True)
class Frame:
    pattern: Pattern
    slot: str
    sole: str = ""
    denies: bool = False
    changes: bool = False
    decides: bool = False


@dataclass(frozen=True)
class Language:
    cues: Mapping[str, Pattern]
    rewrites: tuple[tuple[Pattern, str], ...]
    frames: tuple[Frame, ...]
    light_words: frozenset[str]
    numbers: Mapping[str, int]
    word_length: int

    def has(self, cue: str, text: str) -> bool:
        return bool(self.cues[cue].search(text))

    def without(self, cue: str, text: str) -> str:
        return " ".join(self.cues[cue].sub("", text).split()).strip(" ,、:")


@dataclass(frozen=True)
class Sort:
    """A sort is a family of things that take each other's place, such as databases."""

    name: str
    members: Pattern
    roles: Pattern


def normalise(text: str, language: Language) -> str:
    text = _THOUSANDS.sub("", unicodedata.normalize("NFKC", text).replace("’", "'"))
    text = language.cues["number"].sub(lambda found: f"{read_number(found[0], language.numbers):.0f}", text)
    for pattern, replacement in language.rewrites:
        text = pattern.sub(replacement, text)
    return text


def plain_words(text: str, language: Language) -> Words:
    return tuple(word for word in _WORD.findall(fold_keeping_vowels(text)) if word not in language.light_words)


def stems(text: str, language: Language) -> Words:
    return tuple(terms(word)[0] if word.isascii() and word.isalpha() else word for word in plain_words(text, language))


@cache
def sorts() -> tuple[Sort, ...]:
    data = _load("sorts")
    return (
        *(Sort(name, _words(entry["members"]), _words(entry["roles"])) for name, entry in data["tools"].items()),
        *(Sort(name, _words(members), _words("(?!)")) for name, members in data["others"].items()),
    )


@cache
def load_language(code: str) -> Language:
    data = _load(code)
    tools = _load("sorts")["tools"].values()
    parts = {name: _words("|".join(entry[name] for entry in tools)).pattern for name in ("members", "roles")}

    def expanded(pattern: str) -> str:
        return str(_PART.sub(lambda found: f"(?:{parts[found[1]]})", pattern.replace("\n", "")))

    def compiled(pattern: str) -> Pattern:
        return regex.compile(expanded(pattern), regex.IGNORECASE)

    for name, pattern in data["parts"].items():
        parts[name] = expanded(pattern)
    cues = data["cues"] | {"negation": NEGATION["grammatical"][code]}
    aliases = [(_words(spellings), name) for name, spellings in _load("sorts")["aliases"].items()]
    return Language(
        cues={name: compiled(pattern) for name, pattern in cues.items()},
        rewrites=(*aliases, *((compiled(pattern), new) for pattern, new in data["rewrites"])),
        frames=tuple(Frame(**frame | {"pattern": compiled(frame["pattern"])}) for frame in data["frames"]),
        light_words=frozenset(data["light_words"].split()),
        numbers=data["numbers"],
        word_length=data["word_length"],
    )


def _words(pattern: str) -> Pattern:
    alternatives = pattern.replace("\n", "")
    return regex.compile(rf"(?<![a-z])(?:{alternatives})(?![a-z])", regex.IGNORECASE)


@cache
def _load(name: str) -> dict[str, Any]:
    return tomllib.loads((Path(__file__).parent / "data" / f"{name}.toml").read_text("utf-8"))
