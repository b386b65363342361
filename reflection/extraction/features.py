"""Turns a sentence into the named features that the classifier weighs."""

import re
from collections.abc import Iterator
from itertools import combinations

from memory.language.detection import language_of
from memory.language.folding import fold_in_place
from reflection.extraction import lexicon

_UNSPACED = "\u3040-\u30ff\u3400-\u9fff"
_TOKEN = re.compile(rf"[{_UNSPACED}]|[^\W\d{_UNSPACED}]+(?:'[a-z]+)?|\d+|[,:;!?、]")
_OTHER_SCRIPT = re.compile("[\u0370-\u1dff\uac00-\ud7af]")


def is_readable(sentence: str) -> bool:
    """Tells whether the sentence is mostly in a script that the classifier has met."""
    return len(_OTHER_SCRIPT.findall(sentence)) * 4 < len(sentence)


def features_of(sentence: str) -> dict[str, float]:
    """Each family is scaled apart, so that the many n-grams don't drown the few cues."""
    text = fold_in_place(sentence)
    language = language_of(text, by="presence")
    tokens = ["0" if token.isdigit() else token for token in _TOKEN.findall(text)]
    cues = [name for name, pattern in lexicon.CUES.items() if pattern.search(text)]
    length = len(tokens) // (4 if language == "en" else 7)
    grams = set(_grams(["^", *tokens, "$"]))
    pairs = [f"{first}+{second}" for first, second in combinations(cues, 2)]
    return {
        **{gram: len(grams) ** -0.5 for gram in grams},
        **{f"#{pair}": 0.5 * len(pairs) ** -0.5 for pair in pairs},
        **{f"#{cue}": 0.2 for cue in (*cues, *(f"{language}:{cue}" for cue in cues), f"length{min(length, 4)}")},
    }


def _grams(tokens: list[str]) -> Iterator[str]:
    for size in (1, 2, 3):
        for start in range(len(tokens) - size + 1):
            yield " ".join(tokens[start : start + size])
    for token in tokens:
        if len(token) > 4:
            yield f"{token[:4]}-"
            yield f"-{token[-3:]}"
