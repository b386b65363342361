"""Loads the word lists in data/, each a table of regular expressions by language."""

import re
import tomllib
from pathlib import Path

DATA = Path(__file__).with_name("data")

_NARROW = {wide: wide - 0xFEE0 for wide in range(0xFF01, 0xFF5F)}
_PLAIN = _NARROW | str.maketrans("’\u3000\u00a0\t\r\nİ", "'     i")


def load(name: str) -> dict[str, re.Pattern[str]]:
    """One pattern for each table of the file, to be searched for in folded text."""
    tables = tomllib.loads((DATA / f"{name}.toml").read_text(encoding="utf-8"))
    return {title: _compile(languages) for title, languages in tables.items()}


def fold(text: str) -> str:
    """Lower case and narrow forms. Every character keeps its place, so a match can be cut from the original."""
    return text.translate(_PLAIN).lower()


def _compile(languages: dict[str, str]) -> re.Pattern[str]:
    parts = [rf"\b(?:{words})(?![a-z0-9])" if language == "en" else words for language, words in languages.items()]
    return re.compile("|".join(parts).replace("\n", ""))


CUES = load("cues")
GUARDS = load("guards")


def says(guard: str, text: str) -> bool:
    return bool(GUARDS[guard].search(fold(text)))


def severity_of(lesson: str) -> str:
    """A lesson is of high severity when it speaks of an outage, a loss or a breach."""
    return "high" if says("grave", lesson) else "normal"
