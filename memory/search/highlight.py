"""Finds the words of a query in a hit, for people to see."""

from collections.abc import Sequence

import regex

from memory.language.detection import UNSPACED_RUN
from memory.language.terms import terms

_WORD = regex.compile(rf"(?:(?!{UNSPACED_RUN.pattern})\w)+")


def spans(content: str, words: Sequence[str]) -> list[tuple[str, bool]]:
    """The whole content, as stretches that each are a match or not."""
    wanted = set(terms(" ".join(words)))
    marked = [False] * len(content)
    found = [word.span() for word in _WORD.finditer(content) if not wanted.isdisjoint(terms(word[0])[:1])]
    for phrase in filter(UNSPACED_RUN.match, words):
        found += [match.span() for match in regex.finditer(regex.escape(phrase), content)]
    for start, end in found:
        marked[start:end] = [True] * (end - start)
    edges = [place for place in range(len(content)) if place == 0 or marked[place] != marked[place - 1]]
    return [(content[start:end], marked[start]) for start, end in zip(edges, [*edges[1:], len(content)], strict=False)]
