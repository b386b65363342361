"""Trains the reader's adapter on the files in this folder. It needs PyTorch.

python -m reflection.training.train_reader TARGET.npz

One example in sixteen is held out. The figures printed are for those, which also set how sure the reader sounds.
"""

import argparse
import random
import time
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import torch
from safetensors.torch import load_file
from tokenizers import CompiledTokenizer, Tokenizer, Truncation
from torch import Tensor
from torch.nn.utils.rnn import pad_sequence

from memory.ai.encoders import files
from reflection.reader import inputs, labels
from reflection.training import examples, lessons
from reflection.training.lessons import Lesson
from reflection.training.network import Network

BASE = "MoritzLaurer/mDeBERTa-v3-base-xnli-multilingual-nli-2mil7"
TOKENS_PER_BATCH = 640
_PARTS = (labels.BEARING, labels.SORT, labels.ROLE, labels.KIND)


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
    if lesson.spans is not None:
        text = lesson.source if isinstance(lesson.source, str) else lesson.source[0]
        places = inputs.locate(tokenizer.decode_tokens(ids[1 : ids.index(ids[-1])]), text)
        previous = None
        for row, (start, end) in enumerate(places, 1):
            if start == end:
                continue
            span = next((each for each in lesson.spans if start < each.end and end > each.start), None)
            roles = ["outside"] if span is None else ["subject"] if not span.kind else ["begins"]
            if span and span.kind and span is previous:
                roles = list(labels.ROLES) if lesson.may_split else ["inside"]
            right[row, labels.ROLE] = [each in roles for each in labels.ROLES]
            right[row, labels.KIND] = [bool(span and each == span.kind) for each in labels.KINDS]
            previous = span
    return Encoded(lesson, torch.tensor(ids), torch.from_numpy(right))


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
    bearing, sort, role, kind = (surprise(scores[..., part], right[..., part]).sum(1) for part in _PARTS)
    kinds = right[..., labels.KIND].any(-1).sum(1).clamp(min=1)
    return (bearing + 0.7 * sort + 0.15 * role + kind / kinds).sum() / 24


def one_pass(chance: random.Random, *, held_out: bool, plain_share: float = 1) -> Iterator[Lesson]:
    pairs = [each for each in examples.read_pairs() if lessons.is_held_out(each.block) == held_out]
    marked = [each for each in examples.read_marked() if lessons.is_held_out(each.text) == held_out]
    plain = [each for each in examples.read_plain() if lessons.is_held_out(each.text) == held_out]
    yield from lessons.of_pairs(pairs, marked, chance)
    yield from lessons.of_marked(marked, chance)
    yield from lessons.of_plain(chance.sample(plain, int(len(plain) * plain_share)), marked, chance)


@torch.no_grad()
def examine(network: Network, held_out: Sequence[Encoded]) -> dict[int, float]:
    """Prints the share that is right. Returns, by the start of each part, the factor that best calibrates it."""
    network.eval()
    outcomes: dict[str, list[bool]] = defaultdict(list)
    rows = []
    for batch in batches(held_out, random.Random(0)):
        scores, right = run(network, batch)
        rows.append((scores.flatten(0, 1), right.flatten(0, 1)))
        for name, part in zip(("bearing", "sort", "roles", "kinds"), _PARTS, strict=True):
            judged = right[..., part].any(-1)
            is_wrong = ~right[..., part].gather(-1, scores[..., part].argmax(-1, keepdim=True))[..., 0] & judged
            for each, counts, wrong in zip(batch, judged.any(1), is_wrong.any(1), strict=True):
                outcomes[f"{name}, {each.lesson.group}"] += [not wrong] if counts else []
    print("; ".join(f"{name} {np.mean(found):.0%}" for name, found in sorted(outcomes.items()) if found), flush=True)
    scores, right = map(torch.cat, zip(*rows, strict=True))
    factors = np.linspace(0.3, 1.2, 19).tolist()
    return {
        part.start: min(factors, key=lambda factor: surprise(scores[:, part] * factor, right[:, part]).sum().item())
        for part in _PARTS
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("target", type=Path)
    parser.add_argument("--passes", type=int, default=4)
    parser.add_argument("--rate", type=float, default=8e-4)
    parser.add_argument("--start", type=Path, help="an adapter to go on from")
    parser.add_argument("--seed", type=int, default=0)
    options = parser.parse_args()
    chance = random.Random(options.seed)
    torch.manual_seed(options.seed)
    loaded = Tokenizer.from_file(files.download(BASE, "tokenizer.json"))
    loaded.padding, loaded.truncation = None, Truncation(max_length=inputs.MAX_TOKENS)
    tokenizer = loaded.compile()
    network = Network(load_file(files.download(BASE, "model.safetensors")))
    for name, value in np.load(options.start).items() if options.start else ():
        network.learned[name].data = torch.from_numpy(value).float()
    held_out = [encode(each, tokenizer) for each in one_pass(random.Random(0), held_out=True)]
    passes = [
        batches([encode(each, tokenizer) for each in one_pass(chance, held_out=False, plain_share=0.75)], chance)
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
        for part in _PARTS:
            adapter["head.weight"][part] *= factors[part.start]
            adapter["head.bias"][part] *= factors[part.start]
        np.savez_compressed(options.target, allow_pickle=False, **adapter)


if __name__ == "__main__":
    main()
