"""Trains the reader's adapter on the files in this folder. It needs PyTorch, jieba, fugashi and unidic-lite.

python -m reflection.training.train_reader TARGET.npz

One example in sixteen is held out. The figures printed are for those, which also set how sure the reader sounds.
"""

import random
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cache
from operator import attrgetter
from typing import TypeVar

import numpy as np
import torch
from tokenizers import CompiledTokenizer
from torch import Tensor

from memory.ai import embedder
from memory.ai.encoders.base import Floats
from reflection.reader import inputs, labels
from reflection.training import common_words, examples, fitting, lessons, question_lessons
from reflection.training.examples import Span
from reflection.training.fitting import Encoded, surprise
from reflection.training.lessons import Lesson

_PART_NAMES = ("bearing", "sort", "roles", "kinds", "ask", "names", "relations", "values")
_TEXT = attrgetter("text")

Example = TypeVar("Example")


def encode(lesson: Lesson, tokenizer: CompiledTokenizer) -> Encoded:
    ids = tokenizer.encode(lesson.source, encode_special_tokens=True).ids
    right = np.zeros((len(ids), labels.WIDTH), np.bool_)
    right[0, labels.BEARING] = [each == lesson.bearing for each in labels.BEARINGS]
    right[0, labels.SORT] = [each in lesson.sorts for each in labels.SORTS]
    right[0, labels.ASK] = [each == lesson.ask for each in labels.ASKS]
    text = lesson.source if isinstance(lesson.source, str) else lesson.source[0]
    places = inputs.locate(tokenizer.decode_tokens(ids[1 : ids.index(ids[-1])]), text)
    previous = None
    for row, (start, end) in enumerate(places, 1):
        if start < end and lesson.spans is not None:
            span = next((each for each in lesson.spans if start < each.end and end > each.start), None)
            roles = ["outside"] if span is None else ["subject"] if not span.kind else ["begins"]
            if span and span.kind and span is previous:
                roles = list(labels.ROLES) if lesson.may_split else ["inside"]
            right[row, labels.ROLE] = [each in roles for each in labels.ROLES]
            right[row, labels.KIND] = [bool(span and each == span.kind) for each in labels.KINDS]
            previous = span
        if start < end and lesson.names is not None:
            name, _, relation = kind_at(lesson.names, start, end).partition(" ")
            right[row, labels.NAME] = [each == name for each in labels.NAMES]
            right[row, labels.RELATION] = [each == relation for each in labels.RELATIONS]
        elif start < end and all(
            any(each.start <= at < each.end for each in lesson.common) for at in range(start, end)
        ):
            right[row, labels.NAME.start] = True
        if start < end and lesson.values is not None:
            right[row, labels.VALUE] = [each == kind_at(lesson.values, start, end) for each in labels.VALUES]
    return Encoded(lesson.group, torch.tensor(ids), torch.from_numpy(right))


def kind_at(spans: Sequence[Span], start: int, end: int) -> str:
    """A token belongs to the span that holds at least half of it."""
    return next((each.kind for each in spans if 2 * (min(end, each.end) - max(start, each.start)) >= end - start), "")


def loss(scores: Tensor, right: Tensor) -> Tensor:
    bearing, sort, role, kind, ask, name, relation, value = (
        surprise(scores[..., part], right[..., part]).sum(1) for part in labels.PARTS
    )
    kinds, relations = (right[..., part].any(-1).sum(1).clamp(min=1) for part in (labels.KIND, labels.RELATION))
    by_token = 0.15 * role + kind / kinds + 0.4 * (name + value) + relation / relations
    return (bearing + 0.7 * (sort + ask) + by_token).sum() / 24


def one_pass(chance: random.Random, *, held_out: bool, share: float = 1) -> Iterator[Lesson]:
    """Of the two largest folders, pairs/ and plain/, a pass takes a `share`."""

    def chosen(every: Iterable[Example], key: Callable[[Example], str]) -> list[Example]:
        return [each for each in every if lessons.is_held_out(key(each)) == held_out]

    pairs, marked = chosen(examples.read_pairs(), attrgetter("block")), chosen(examples.read_marked(), _TEXT)
    plain = chosen(examples.read_plain(), _TEXT)
    pairs = [each for each in pairs if each.topic in ("event", examples.PURPOSE) or chance.random() < share]
    yield from lessons.of_pairs(pairs, marked, chance)
    yield from lessons.of_strangers(marked, len(marked) // 8, chance)
    yield from common_words.marked(lessons.of_marked(marked, chance))
    yield from common_words.marked(lessons.of_plain(chance.sample(plain, int(len(plain) * share)), marked, chance))
    yield from question_lessons.of_tagged(chosen(examples.read_tagged(), _TEXT), chance)
    yield from common_words.marked(question_lessons.of_asks(chosen(examples.read_asks(), _TEXT), marked, chance))
    yield from question_lessons.of_fields(chosen(examples.read_fields(), attrgetter("description")), chance)
    asked = chosen(examples.read_asked(), lambda each: each.said[0])
    yield from question_lessons.of_one_life(asked, len(asked) // 4, chance)
    yield from question_lessons.of_asked(asked, closeness, chance)


def closeness(question: str, said: str) -> float:
    return float(_vector(question) @ _vector(said))


@cache
def _vector(text: str) -> Floats:
    model = embedder.get()
    assert model, "Training needs the embedder. Run `daybook serve` once to fetch it."
    return model.embed_query(text).vector


def main() -> None:
    parser = fitting.parser(__doc__, passes=4, rate=8e-4)
    parser.add_argument("--share", type=float, default=0.75, help="of pairs/ and plain/ that a pass takes")
    options = parser.parse_args()
    tokenizer = fitting.tokenizer(inputs.MAX_TOKENS)

    def encoded(chance: random.Random, held_out: bool) -> list[Encoded]:
        share = 0.6 if held_out else options.share
        return [encode(each, tokenizer) for each in one_pass(chance, held_out=held_out, share=share)]

    fitting.fit(options, dict(zip(_PART_NAMES, labels.PARTS, strict=True)), encoded, loss)


if __name__ == "__main__":
    main()
