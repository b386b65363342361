"""Puts quotes together as an episode's text, in lines that say who spoke."""

import re
from collections.abc import Iterable, Sequence
from itertools import groupby

from memory.language.tokens import count_tokens

MOST_TOKENS = 120

_EMPHASIS = re.compile(r"\*\*|(?<![\w*])\*(?=\w[^*]*\*)|(?<=[\w.,!?])\*(?![\w*.])")
_WIDE_STOPS = ("。", "！", "？", "：")
_STOPS = (".", "!", "?", ":", '."', ".”")


def compose(said: Iterable[tuple[str, str]]) -> str:
    """Takes pairs of a role and its words. No words keep a line break, with which they could pose as the other's."""
    turns = groupby((pair for pair in said if pair[1].strip()), key=lambda pair: pair[0])
    return "\n".join(f"{role.capitalize()}: {_joined([words for _role, words in turn])}" for role, turn in turns)


def fitted(said: Sequence[tuple[str, str]]) -> str:
    """A language model's episode has more sources than fit, so the last may be left out."""
    count = len(said)
    while count > 1 and count_tokens(compose(said[:count])) > MOST_TOKENS:
        count -= 1
    return compose(said[:count])


def _joined(quotes: Sequence[str]) -> str:
    *earlier, last = (" ".join(_EMPHASIS.sub("", quote).split()) for quote in quotes)
    ended = (each + ("" if each.endswith(_WIDE_STOPS) else " " if each.endswith(_STOPS) else "; ") for each in earlier)
    return "".join([*ended, last])
