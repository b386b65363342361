"""A statement that opens with "she" says nothing once its conversation is gone, so it is given the name before it."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from memory.language.sentences import Sentence
from reflection.reader.tags import Named

_OPENS_WITH_PRONOUN = re.compile(r"(?i)(?:s?he|his|her)\b|[他她它](?![们們])|彼女?[はがのも]|あの(?:子|人)[はがのも]")
_BEINGS = ("person", "pet")
# A message further back than this has been answered, and the talk has moved on.
MESSAGES_BACK = 2


@dataclass(frozen=True)
class Referent:
    words: str  # Exactly as in the message.
    start: int


def opens_with_pronoun(text: str) -> bool:
    return bool(_OPENS_WITH_PRONOUN.match(text))


def referents_in(sentence: Sentence, named: Sequence[Named]) -> list[Referent]:
    said = (each.name or each.words for each in named if each.kind in _BEINGS)
    return [Referent(words, sentence.start + sentence.text.find(words)) for words in said]


def only_one(referents: Iterable[Referent], *, before: float = float("inf")) -> str:
    """With two people in view, a pronoun could mean either."""
    words = {each.words for each in referents if each.start < before}
    return words.pop() if len(words) == 1 else ""
