"""Matches the wording of decisions, listed by language in data/. Text may mix languages, so all are tried."""

import tomllib
from collections import defaultdict
from functools import cache
from pathlib import Path

import regex

from memory.language.detection import KANA, UNSPACED_RUN
from memory.language.folding import fold
from memory.language.negation import NEGATION
from memory.language.terms import keywords

_HIRAGANA = regex.compile(r"\p{Hiragana}")


def plain(text: str) -> str:
    """Folds text to the form in which cues are written: lower case, half width, straight apostrophes."""
    return fold(text).replace("’", "'")


def says(cue: str, text: str) -> bool:
    return _pattern(cue, text).search(text) is not None


def replace(cue: str, text: str, by: str = " ") -> str:
    return str(_pattern(cue, text).sub(by, text))


def cut_at(cue: str, text: str) -> str:
    return str(_pattern(cue, text).split(text, maxsplit=1)[0])


def subject_of(question: str) -> str:
    """Drops a question's words about deciding, which the evidence seldom repeats."""
    asked = plain(question)
    if not (says("asks_approval", asked) or says("asks_reversal", asked)):
        return question
    subject = replace("framing", replace("asks_reversal", replace("asks_approval", asked)))
    return " ".join(subject.split()) if topic_terms(subject) else ""


def topic_terms(text: str) -> frozenset[str]:
    """Returns the keywords, less the single characters and inflections that Chinese or Japanese texts all share."""
    return frozenset(
        term for term in keywords(text) if not UNSPACED_RUN.match(term) or (term[1:] and not _HIRAGANA.search(term))
    )


def _pattern(cue: str, text: str) -> "regex.Pattern[str]":
    return _patterns(has_kana=bool(KANA.search(text)))[cue]


@cache
def _patterns(*, has_kana: bool) -> "dict[str, regex.Pattern[str]]":
    found = defaultdict(list)
    for file in sorted(Path(__file__).with_name("data").iterdir()):
        language = tomllib.loads(file.read_text("utf-8"))
        # 確認 is a yes in Chinese, and only "checked" in Japanese.
        if has_kana and language.get("never_with_kana"):
            continue
        shape = r"(?<![a-z0-9_'])(?:{})(?![a-z0-9_])" if language["spaced"] else "(?:{})"
        for cue, lines in (language["cues"] | {"negation": NEGATION["withholding"][file.stem]}).items():
            found[cue].append(shape.format("|".join(lines.strip().splitlines())))
    return {cue: regex.compile("|".join(patterns)) for cue, patterns in found.items()}
