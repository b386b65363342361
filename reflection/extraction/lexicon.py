"""Loads the word lists in data/, each a table of regular expressions by language."""

import re
import tomllib
from pathlib import Path

from memory.language.folding import fold_in_place
from memory.language.negation import NEGATION

DATA = Path(__file__).with_name("data")


def _load(name: str, **shared: dict[str, str]) -> dict[str, re.Pattern[str]]:
    """Compiles one pattern for each table of the file, to be searched for in folded text."""
    tables = tomllib.loads((DATA / f"{name}.toml").read_text(encoding="utf-8"))
    return {title: _compile(languages) for title, languages in (tables | shared).items()}


def _compile(languages: dict[str, str]) -> re.Pattern[str]:
    parts = [rf"\b(?:{words})(?![a-z0-9])" if language == "en" else words for language, words in languages.items()]
    return re.compile("|".join(parts).replace("\n", ""))


CUES = _load("cues", negation=NEGATION["classifier"])
GUARDS = _load("guards")


def says(guard: str, text: str) -> bool:
    return bool(GUARDS[guard].search(fold_in_place(text)))


def severity_of(lesson: str) -> str:
    """A lesson is of high severity when it speaks of an outage, a loss or a breach."""
    return "high" if says("grave", lesson) else "normal"
