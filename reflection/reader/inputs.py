"""Words the reader's inputs, in the same way for training and for use."""

import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass

# Up to this distance, the base model tells every two positions apart.
MAX_TOKENS = 128
# Of what came before, only the end is read.
_BEFORE_BYTES = 160


@dataclass(frozen=True)
class Before:
    """What was said just before a sentence, by the assistant or by the same user."""

    text: str
    by_assistant: bool


def sentence_input(sentence: str, before: Before | None) -> str | tuple[str, str]:
    if before is None:
        return sentence
    end = before.text.encode(errors="replace")[-_BEFORE_BYTES:].decode(errors="ignore")
    return sentence, f"{'A' if before.by_assistant else 'U'}: {end}"


def pair_input(earlier: str, later: str) -> tuple[str, str]:
    """The base model learned whether its first text bears out or contradicts its second."""
    return later, earlier


def purpose_input(purpose: str, statement: str) -> tuple[str, str]:
    return statement, f"Purpose: {purpose}"


def answer_input(question: str, said: str, *, by_assistant: bool = False) -> tuple[str, str]:
    return f"A: {said}" if by_assistant else said, f"Question: {question}"


def field_input(statement: str, name: str, description: str, examples: Sequence[str]) -> tuple[str, str]:
    return statement, f"Field {name}: {description}" + (f" ({', '.join(examples)})" if examples else "")


def locate(tokens: Sequence[str], text: str) -> list[tuple[int, int]]:
    """Returns where each token stands in the text. An unknown one is empty, at the end of the token before it."""
    letters = [unicodedata.normalize("NFKD", letter).strip() for letter in text]
    plain, origins = "".join(letters), [place for place, part in enumerate(letters) for _ in part]
    places, done = [], 0
    for token in tokens:
        piece = "".join(unicodedata.normalize("NFKD", token.replace("▁", "")).split())
        if piece and (start := plain.find(piece, done)) >= 0:
            done = start + len(piece)
            places.append((origins[start], origins[done - 1] + 1))
        else:
            places.append((end := origins[done - 1] + 1 if done else 0, end))
    return places
