"""Decides which profile fields a memory fills. A wrong value is worse than none, so the reader is asked twice."""

from collections.abc import Iterator, Sequence

from memory.memories.models import Memory
from reflection.profile.models import FieldValue
from reflection.reader.model import Reader, Reading

# The memory must also answer this. The reader takes the question in English for a text in any language.
_QUESTIONS = {
    "name": "What is my name?",
    "pronouns": "What are my pronouns?",
    "home": "Where do I live?",
    "job": "What is my job?",
    "employer": "Who do I work for?",
    "household": "Who do I live with, or who is in my family?",
    "diet": "What is my diet, or what can't I eat?",
    "language": "What languages do I speak or want?",
}
# It takes more to replace a value than to fill an empty field.
_FILLS, _REPLACES = 0.45, 0.85
_OPENING = 3


def built_in_values(reader: Reader, memory: Memory, pieces: Sequence[tuple[str, Reading]]) -> Iterator[tuple[str, str]]:
    """`pieces` are the memory's texts, each with its reading."""
    others = FieldValue.objects.filter(space=memory.space_id, removed=False, memory__status=Memory.Status.ACCEPTED)
    for text, reading in pieces:
        for name, words in reading.values.items():
            if name not in _QUESTIONS or (name != "household" and _is_about_another(text, words, reading)):
                continue
            is_filled = others.filter(name=name).exclude(memory=memory).exists()
            # Beside a job or an employer, a name is plainly the speaker's.
            is_introduction = name == "name" and len(reading.values) > 1 and not is_filled
            if is_introduction or reader.helps(_QUESTIONS[name], text) >= (_REPLACES if is_filled else _FILLS):
                yield name, _whole(words, reading) if name in ("home", "employer") else words


def _is_about_another(text: str, value: str, reading: Reading) -> bool:
    beings = (words for each in reading.named if each.kind in ("person", "pet") for words in (each.name, each.words))
    return any(0 <= text.find(words) <= _OPENING for words in beings if words and words not in value)


def _whole(words: str, reading: Reading) -> str:
    """The reader may mark only a part of a name as the value."""
    return next((each.name for each in reading.named if words in each.name), words)
