"""Writes the shorter texts that a fading memory shows. Both keep each of its names, numbers, dates and negations."""

from memory.language.sentences import join_sentences, split_losslessly
from reflection.lifecycle.wording import PATTERNS, Role, tokens, without_filler

SHORT = 160


def summary(text: str) -> str:
    """Drops filler. A long text keeps its first sentence and those that hold a fact."""
    parts = [without_filler(sentence) for sentence in split_losslessly(text)]
    return join_sentences(parts if len(text) <= SHORT else _essential(parts))


def key_summary(text: str) -> str:
    """Drops filler, articles, and the reasons and later sentences that hold no fact."""
    parts = _essential([without_filler(sentence) for sentence in split_losslessly(text)])
    bare = [PATTERNS["reason"].sub(lambda reason: reason[0] if _has_fact(reason[0]) else "", part) for part in parts]
    return join_sentences([PATTERNS["article"].sub("", part) for part in bare])


def _essential(parts: list[str]) -> list[str]:
    return parts[:1] + [part for part in parts[1:] if _has_fact(part)]


def _has_fact(text: str) -> bool:
    # Nothing marks a name that is written in Han characters.
    return any(token.role != Role.WORD or not token.text.isascii() for token in tokens(text))
