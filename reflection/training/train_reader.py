"""Trains the reader's adapter on the files in this folder. It needs PyTorch, jieba, fugashi and unidic-lite.

python -m reflection.training.train_reader TARGET.npz

One example in sixteen is held out. The figures printed are for those, which also set how sure the reader sounds.
"""

import argparse
import os
import random
import time
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cache
from operator import attrgetter
from pathlib import Path
from typing import TypeVar

import numpy as np
import torch
from safetensors.torch import load_file
from tokenizers import CompiledTokenizer, Tokenizer, Truncation
from torch import Tensor
from torch.nn.utils.rnn import pad_sequence

from memory.ai import embedder
from memory.ai.encoders import files
from memory.ai.encoders.base import Floats
from reflection.reader import inputs, labels
from reflection.training import common_words, examples, lessons, question_lessons
from reflection.training.examples import Span
from reflection.training.lessons import Lesson
from reflection.training.network import Network

BASE = "MoritzLaurer/mDeBERTa-v3-base-xnli-multilingual-nli-2mil7"
TOKENS_PER_BATCH = 640
_PART_NAMES = ("bearing", "sort", "roles", "kinds", "ask", "names", "relations", "values")
_TEXT = attrgetter("text")

Example = TypeVar("Example")


@dataclass(frozen=True)
class Encoded:
    lesson: Lesson
    ids: Tensor
    right: Tensor  # By token and output. A part of the outputs in which none is right isn't judged.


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
    return Encoded(lesson, torch.tensor(ids), torch.from_numpy(right))


def kind_at(spans: Sequence[Span], start: int, end: int) -> str:
    """A token belongs to the span that holds at least half of it."""
    return next((each.kind for each in spans if 2 * (min(end, each.end) - max(start, each.start)) >= end - start), "")


def batches(encoded: Sequence[Encoded], chance: random.Random) -> list[list[Encoded]]:
    """Texts of like length go together, so that little is spent on padding."""
    found: list[list[Encoded]] = [[]]
    for each in sorted(encoded, key=lambda each: len(each.ids) + chance.random() * 2):
        if (len(found[-1]) + 1) * len(each.ids) > TOKENS_PER_BATCH:
            found.append([])
        found[-1].append(each)
    chance.shuffle(found)
    return found


def run(network: Network, batch: Sequence[Encoded]) -> tuple[Tensor, Tensor]:
    ids, right = (pad_sequence([getattr(each, name) for each in batch], batch_first=True) for name in ("ids", "right"))
    return network(ids), right


def surprise(scores: Tensor, right: Tensor) -> Tensor:
    """Returns, for each token, how unlikely the right answers were thought."""
    judged = right.any(-1)
    return (scores.logsumexp(-1) - scores.masked_fill(~right & judged[..., None], -1e4).logsumexp(-1)) * judged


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


@torch.no_grad()
def examine(network: Network, held_out: Sequence[Encoded]) -> dict[int, float]:
    """Prints the share that is right. Returns, by the start of each part, the factor that best calibrates it."""
    network.eval()
    outcomes: dict[str, list[bool]] = defaultdict(list)
    rows = []
    for batch in batches(held_out, random.Random(0)):
        scores, right = run(network, batch)
        rows.append((scores.flatten(0, 1), right.flatten(0, 1)))
        for name, part in zip(_PART_NAMES, labels.PARTS, strict=True):
            judged = right[..., part].any(-1)
            is_wrong = ~right[..., part].gather(-1, scores[..., part].argmax(-1, keepdim=True))[..., 0] & judged
            for each, counts, wrong in zip(batch, judged.any(1), is_wrong.any(1), strict=True):
                outcomes[f"{name}, {each.lesson.group}"] += [not wrong] if counts else []
    print("; ".join(f"{name} {np.mean(found):.0%}" for name, found in sorted(outcomes.items()) if found), flush=True)
    scores, right = map(torch.cat, zip(*rows, strict=True))
    factors = np.linspace(0.3, 1.2, 19).tolist()
    return {
        part.start: min(factors, key=lambda factor: surprise(scores[:, part] * factor, right[:, part]).sum().item())
        for part in labels.PARTS
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("target", type=Path)
    parser.add_argument("--passes", type=int, default=4)
    parser.add_argument("--rate", type=float, default=8e-4)
    parser.add_argument("--start", type=Path, help="an adapter to go on from")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--share", type=float, default=0.75, help="of pairs/ and plain/ that a pass takes")
    options = parser.parse_args()
    os.environ.setdefault("DJANGO_SETTINGS_MODULE", "config.settings")
    chance = random.Random(options.seed)
    torch.manual_seed(options.seed)
    loaded = Tokenizer.from_file(files.download(BASE, "tokenizer.json"))
    loaded.padding, loaded.truncation = None, Truncation(max_length=inputs.MAX_TOKENS)
    tokenizer = loaded.compile()
    network = Network(load_file(files.download(BASE, "model.safetensors")))
    for name, value in np.load(options.start).items() if options.start else ():
        network.learned[name].data = torch.from_numpy(value).float()
    held_out = [encode(each, tokenizer) for each in one_pass(random.Random(0), held_out=True, share=0.6)]
    passes = [
        batches([encode(each, tokenizer) for each in one_pass(chance, held_out=False, share=options.share)], chance)
        for _ in range(options.passes)
    ]
    steps, began = sum(map(len, passes)), time.monotonic()
    optimiser = torch.optim.AdamW(network.parameters(), options.rate, betas=(0.9, 0.98), fused=True)
    schedule = torch.optim.lr_scheduler.LambdaLR(optimiser, lambda step: min((step + 1) / 50, 1 - step / steps))
    for batched in passes:
        network.train()
        for batch in batched:
            loss(*run(network, batch)).backward()
            torch.nn.utils.clip_grad_norm_(network.parameters(), 1)
            optimiser.step()
            optimiser.zero_grad()
            schedule.step()
            if schedule.last_epoch % 50 == 0:
                print(f"step {schedule.last_epoch} of {steps}, {time.monotonic() - began:.0f} s", flush=True)
        factors, adapter = examine(network, held_out), network.adapter()
        for part in labels.PARTS:
            adapter["head.weight"][part] *= factors[part.start]
            adapter["head.bias"][part] *= factors[part.start]
        np.savez_compressed(options.target, allow_pickle=False, **adapter)


if __name__ == "__main__":
    main()
