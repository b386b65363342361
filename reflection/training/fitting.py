"""Fits an adapter to the base model. What is held out gives the figures, and sets how sure the model sounds."""

import argparse
import os
import random
import time
from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import torch
from safetensors.torch import load_file
from tokenizers import CompiledTokenizer, Tokenizer, Truncation
from torch import Tensor
from torch.nn.utils.rnn import pad_sequence

from memory.ai.encoders import files
from reflection.training.network import Network

BASE = "MoritzLaurer/mDeBERTa-v3-base-xnli-multilingual-nli-2mil7"
TOKENS_PER_BATCH = 640


@dataclass(frozen=True)
class Encoded:
    group: str  # For the report.
    ids: Tensor
    right: Tensor  # By token and output. A part of the outputs in which none is right isn't judged.
    probe_of: Tensor | None = None  # By token: 0 in the context, or the number of its probe.
    piece_of: Tensor | None = None  # By token: the number of its turn or statement.


Pool = Callable[[Tensor, Sequence[Encoded]], Tensor]


def parser(description: str | None, *, passes: int, rate: float) -> argparse.ArgumentParser:
    made = argparse.ArgumentParser(description=description, formatter_class=argparse.RawTextHelpFormatter)
    made.add_argument("target", type=Path)
    made.add_argument("--passes", type=int, default=passes)
    made.add_argument("--rate", type=float, default=rate)
    made.add_argument("--start", type=Path, help="an adapter to go on from")
    made.add_argument("--seed", type=int, default=0)
    return made


def tokenizer(max_tokens: int) -> CompiledTokenizer:
    loaded = Tokenizer.from_file(files.download(BASE, "tokenizer.json"))
    loaded.padding, loaded.truncation = None, Truncation(max_length=max_tokens)
    return loaded.compile()


def fit(
    options: argparse.Namespace,
    parts: Mapping[str, slice],
    encoded: Callable[[random.Random, bool], list[Encoded]],
    loss: Callable[[Tensor, Tensor], Tensor],
    *,
    pool: Pool = lambda scores, batch: scores,
    batches_per_step: int = 1,
) -> None:
    """`encoded` gives the examples of one pass, or those that are held out. The adapter is saved after each pass."""
    os.environ.setdefault("DJANGO_SETTINGS_MODULE", "config.settings")
    chance = random.Random(options.seed)
    torch.manual_seed(options.seed)
    network = Network(load_file(files.download(BASE, "model.safetensors")), max(part.stop for part in parts.values()))
    for name, value in np.load(options.start).items() if options.start else ():
        network.learned[name].data = torch.from_numpy(value).float()
    held_out = encoded(random.Random(0), True)
    passes = [batches(encoded(chance, False), chance) for _ in range(options.passes)]
    steps, began = sum(len(batched) // batches_per_step for batched in passes), time.monotonic()
    optimiser = torch.optim.AdamW(network.parameters(), options.rate, betas=(0.9, 0.98), fused=True)
    schedule = torch.optim.lr_scheduler.LambdaLR(optimiser, lambda step: min((step + 1) / 50, 1 - step / steps))
    for batched in passes:
        network.train()
        for number, batch in enumerate(batched, 1):
            loss(*run(network, batch, pool)).backward()
            if number % batches_per_step:
                continue
            torch.nn.utils.clip_grad_norm_(network.parameters(), 1)
            optimiser.step()
            optimiser.zero_grad()
            schedule.step()
            if schedule.last_epoch % 50 == 0:
                print(f"step {schedule.last_epoch} of {steps}, {time.monotonic() - began:.0f} s", flush=True)
        factors, adapter = examine(network, held_out, parts, pool), network.adapter()
        for name, part in parts.items():
            adapter["head.weight"][part] *= factors[name]
            adapter["head.bias"][part] *= factors[name]
        np.savez_compressed(options.target, allow_pickle=False, **adapter)


def batches(encoded: Sequence[Encoded], chance: random.Random) -> list[list[Encoded]]:
    """Texts of like length go together, so that little is spent on padding."""
    found: list[list[Encoded]] = [[]]
    for each in sorted(encoded, key=lambda each: len(each.ids) + chance.random() * 2):
        if (len(found[-1]) + 1) * len(each.ids) > TOKENS_PER_BATCH:
            found.append([])
        found[-1].append(each)
    chance.shuffle(found)
    return found


def padded(batch: Sequence[Encoded], name: str) -> Tensor:
    return pad_sequence([getattr(each, name) for each in batch], batch_first=True)


def run(network: Network, batch: Sequence[Encoded], pool: Pool) -> tuple[Tensor, Tensor]:
    ids = padded(batch, "ids")
    probe_of = torch.zeros_like(ids) if batch[0].probe_of is None else padded(batch, "probe_of")
    return pool(network(ids, probe_of), batch), padded(batch, "right")


def surprise(scores: Tensor, right: Tensor) -> Tensor:
    """Returns, for each token, how unlikely the right answers were thought."""
    judged = right.any(-1)
    return (scores.logsumexp(-1) - scores.masked_fill(~right & judged[..., None], -1e4).logsumexp(-1)) * judged


@torch.no_grad()
def examine(network: Network, held_out: Sequence[Encoded], parts: Mapping[str, slice], pool: Pool) -> dict[str, float]:
    """Prints the share that is right. Returns, for each part, the factor that best calibrates it."""
    network.eval()
    outcomes: dict[str, list[bool]] = defaultdict(list)
    rows = []
    for batch in batches(held_out, random.Random(0)):
        scores, right = run(network, batch, pool)
        rows.append((scores.flatten(0, 1), right.flatten(0, 1)))
        for name, part in parts.items():
            judged = right[..., part].any(-1)
            is_wrong = ~right[..., part].gather(-1, scores[..., part].argmax(-1, keepdim=True))[..., 0] & judged
            for each, counts, wrong in zip(batch, judged.any(1), is_wrong.any(1), strict=True):
                outcomes[f"{name}, {each.group}"] += [not wrong] if counts else []
    print("; ".join(f"{name} {np.mean(found):.0%}" for name, found in sorted(outcomes.items()) if found), flush=True)
    scores, right = map(torch.cat, zip(*rows, strict=True))
    factors = np.linspace(0.3, 1.2, 19).tolist()
    return {
        name: min(factors, key=lambda factor: surprise(scores[:, part] * factor, right[:, part]).sum().item())
        for name, part in parts.items()
    }
