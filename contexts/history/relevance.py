"""Orders the sentences of a question or an answer by how much they tell."""

import math
from collections.abc import Sequence

import regex

from contexts.history import wording
from contexts.history.selection import Kind, Piece
from memory.language.terms import keywords

# One Han character, or a pair with hiragana, is shared by sentences that have nothing in common.
_WEAK_TERM = regex.compile(r"^.$|\p{Hiragana}")


def question_sentences(question: Sequence[Piece], answer: Sequence[Piece], entities: Sequence[str]) -> list[Piece]:
    """None is left out, because a condition such as "leave out day cases" may have no other mark."""
    worths = _worths(question, answer, entities)
    return sorted(worths, key=lambda sentence: -worths[sentence] - 2 * sentence.text.endswith(("?", "？")))


def answer_sentences(
    question: Sequence[Piece], answer: Sequence[Piece], entities: Sequence[str], budget: int
) -> list[Piece]:
    """A sentence of no worth is left out if it is small talk around figures, or if there is no room for all."""
    results = [piece for piece in answer if piece.kind in (Kind.FIGURE, Kind.ROW)]
    worths = _worths(answer, [*question, *results], entities)
    ordered = sorted(worths, key=lambda sentence: -worths[sentence])
    if results:
        ordered = [sentence for sentence in ordered if worths[sentence] or not wording.ADDRESS.search(sentence.text)]
    if sum(sentence.tokens for sentence in ordered if sentence.kind is Kind.PROSE) <= budget:
        return ordered
    return [sentence for sentence in ordered if worths[sentence]] or ordered


def _subject_words(text: str) -> set[str]:
    return {term for term in keywords(text) if not _WEAK_TERM.search(term)}


def _worths(pieces: Sequence[Piece], topic: Sequence[Piece], entities: Sequence[str]) -> dict[Piece, float]:
    """A sentence is worth its figures, entities and findings, and the words that it shares with the topic."""
    topic_words = _subject_words("\n".join(piece.text for piece in topic))
    names = [entity.casefold() for entity in entities]

    def worth(sentence: Piece) -> float:
        if sentence.text.endswith((":", "：")):
            return 0
        folded, words = sentence.text.casefold(), _subject_words(sentence.text)
        shared = min(len(words & topic_words) / math.sqrt(1 + len(words)), 1.5)
        signs = (sentence.kind is Kind.FIGURE, wording.FINDING.search(folded), any(name in folded for name in names))
        return shared + sum(map(bool, signs))

    distinct: dict[str, Piece] = {}
    for piece in pieces:
        if piece.kind in (Kind.PROSE, Kind.FIGURE):
            distinct.setdefault(piece.text, piece)
    return {sentence: worth(sentence) for sentence in distinct.values()}
