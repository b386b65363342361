"""Tells from a sentence's wording whether it is a pleasantry, gives a finding, or leans on the sentence before."""

import re
import tomllib
from importlib.resources import files

_LISTS = tomllib.loads(files("contexts.history").joinpath("wording.toml").read_text("utf-8"))
_PATTERNS = {name: re.compile("|".join(lines.splitlines()), re.IGNORECASE) for name, lines in _LISTS.items()}
ADDRESS, FINDING, REFERENCE = _PATTERNS["addresses"], _PATTERNS["findings"], _PATTERNS["references"]

_CLAUSE_END = re.compile(r"(?<=, )|(?<=[，、—～~])|(?<= [-–] )")
_WORDS = re.compile(r"\w(?:.*\w)?")
_TURNS = re.compile(r"\b(?:but|however|report|confirm)\b|但|不过|ですが|ますが|ただし", re.IGNORECASE)


def without_courtesies(sentence: str) -> str:
    """Takes greetings and thanks off both ends of a sentence, which may leave nothing."""
    clauses = _CLAUSE_END.split(sentence)
    said = [place for place, clause in enumerate(clauses) if not _is_courtesy(clause)]
    if not said:
        return ""
    kept = "".join(clauses[said[0] : said[-1] + 1]).strip()
    return kept if said[-1] == len(clauses) - 1 else kept.rstrip(",，、—–-～~ ")


def is_offer(sentence: str) -> bool:
    return bool(_PATTERNS["offers"].search(sentence)) and not _TURNS.search(sentence)


def _is_courtesy(clause: str) -> bool:
    words = _WORDS.search(clause)
    return not words or (not any(map(str.isdigit, clause)) and bool(_PATTERNS["courtesies"].fullmatch(words[0])))
