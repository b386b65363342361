"""Trains the adapter that fits the default embedder to what people tell and ask an assistant. It needs PyTorch.

python -m benchmarks.search.train_adapter benchmarks/data/pairs TARGET.npz

The adapter adds a low-rank correction to each matrix of the upper layers. A question has to pick its answer among one
person's or team's passages, or pick none, so the model learns how close an answer is, and not only which is closest.
"""

import argparse
import json
import random
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import torch
from safetensors.torch import load_file
from tokenizers import Tokenizer
from torch import Tensor, nn
from torch.nn import functional

from memory.ai.encoders import files
from memory.language.retelling import retell

BASE = "ibm-granite/granite-embedding-97m-multilingual-r2"
FROZEN_LAYERS = 4
RANK = 32
MATRICES = ("attn.Wqkv", "attn.Wo", "mlp.Wi", "mlp.Wo")
LEARNING_RATE = 1.5e-3
PASSAGES_A_STEP = 23
LONGEST = 160
JOINED = 8
NO_ANSWER = "-"
# The full correction suits the training text best. A little less of it does better on other text.
KEPT = 0.8


@dataclass(frozen=True)
class Line:
    passage: str
    questions: list[str]


class Encoder(nn.Module):
    """ModernBERT, on the tokens of many texts laid end to end."""

    def __init__(self) -> None:
        super().__init__()
        self.settings = json.loads(files.download(BASE, "config.json").read_text("utf-8"))
        self.weights = {name: w.float() for name, w in load_file(files.download(BASE, "model.safetensors")).items()}
        self.tokenizer = Tokenizer.from_file(files.download(BASE, "tokenizer.json")).compile()
        self.layers = range(FROZEN_LAYERS, self.settings["num_hidden_layers"])
        self.factors = {}
        for name in (f"layers.{layer}.{matrix}" for layer in self.layers for matrix in MATRICES):
            outputs, inputs = self.weights[f"{name}.weight"].shape
            self.factors[name] = (
                nn.Parameter(torch.zeros(outputs, RANK)),
                nn.Parameter(torch.randn(RANK, inputs) / inputs**0.5),
            )
        self.trained = nn.ParameterList(factor for pair in self.factors.values() for factor in pair)
        self.frozen: dict[str, Tensor] = {}

    def forward(self, texts: Sequence[str]) -> tuple[Tensor, Tensor]:
        """Returns the unit vectors by text and token, and which of them aren't padding."""
        if new := [text for text in dict.fromkeys(texts) if text not in self.frozen]:
            ids = [self.tokenizer.encode(text).ids for text in new]
            ids = [[*each[:-1][: LONGEST - 1], each[-1]] for each in ids]
            state = self.weights["embeddings.tok_embeddings.weight"][[token for each in ids for token in each]]
            lengths = [len(each) for each in ids]
            state = self.run(self.norm(state, "embeddings.norm"), _filled(lengths), range(FROZEN_LAYERS))
            self.frozen.update(zip(new, state.split(lengths), strict=True))
        filled = _filled([len(self.frozen[text]) for text in texts])
        state = self.run(torch.cat([self.frozen[text] for text in texts]), filled, self.layers)
        return _padded(functional.normalize(self.norm(state, "final_norm"), dim=-1), filled), filled

    def run(self, state: Tensor, filled: Tensor, layers: range) -> Tensor:
        places = torch.arange(filled.shape[1])
        near = (places - places[:, None]).abs() <= self.settings["local_attention"] // 2
        for layer in layers:
            name = f"layers.{layer}"
            packed = self.dense(self.norm(state, f"{name}.attn_norm") if layer else state, f"{name}.attn.Wqkv")
            heads = _padded(packed, filled).unflatten(-1, (3, self.settings["num_attention_heads"], -1))
            query, key, value = heads.permute(2, 0, 3, 1, 4)
            is_local = layer % self.settings["global_attn_every_n_layers"]
            theta = self.settings["local_rope_theta" if is_local else "global_rope_theta"]
            seen = filled[:, None, None] & near if is_local else filled[:, None, None]
            attended = functional.scaled_dot_product_attention(
                _rotated(query, theta), _rotated(key, theta), value, seen
            )
            state = state + self.dense(attended.transpose(1, 2)[filled].flatten(1), f"{name}.attn.Wo")
            wide, gate = self.dense(self.norm(state, f"{name}.mlp_norm"), f"{name}.mlp.Wi").chunk(2, dim=-1)
            state = state + self.dense(functional.silu(wide) * gate, f"{name}.mlp.Wo")
        return state

    def dense(self, state: Tensor, name: str) -> Tensor:
        output = state @ self.weights[f"{name}.weight"].T
        if name not in self.factors:
            return output
        up, down = self.factors[name]
        return torch.addmm(output, state @ down.T, up.T)

    def norm(self, state: Tensor, name: str) -> Tensor:
        return functional.layer_norm(
            state, state.shape[-1:], self.weights[f"{name}.weight"], eps=self.settings["norm_eps"]
        )


def _filled(lengths: list[int]) -> Tensor:
    return torch.arange(max(lengths)) < torch.tensor(lengths)[:, None]


def _padded(tokens: Tensor, filled: Tensor) -> Tensor:
    return tokens.new_zeros(*filled.shape, tokens.shape[-1]).index_put_((filled,), tokens)


def _rotated(heads: Tensor, theta: float) -> Tensor:
    length, width = heads.shape[-2:]
    angles = torch.outer(torch.arange(length), theta ** (torch.arange(0, width, 2) / -width))
    first, second = heads.chunk(2, dim=-1)
    return torch.cat([first * angles.cos() - second * angles.sin(), second * angles.cos() + first * angles.sin()], -1)


def read_groups(folder: Path) -> list[list[Line]]:
    groups: list[list[Line]] = []
    for path in sorted(folder.glob("*.txt")):
        for line in filter(None, path.read_text("utf-8").splitlines()):
            passage, *questions = (part.strip() for part in line.split("||"))
            if line.startswith("#"):
                groups.append([])
            elif path.name.startswith("friends") and passage != NO_ANSWER:
                groups[-1].append(Line(retell(*passage.split(": ", 1), is_speaker=True), questions))
            else:
                groups[-1].append(Line(passage, questions))
    return [_with_longer_passages(group) for group in groups]


def _with_longer_passages(group: list[Line]) -> list[Line]:
    """Real passages often hold more than one fact, so the last few are joined in twos."""
    answers = [line for line in group if line.questions and line.passage != NO_ANSWER][-JOINED:]
    joined = [
        Line(f"{first.passage} {second.passage.split(': ', 1)[-1]}", first.questions + second.questions)
        for first, second in zip(answers[::2], answers[1::2], strict=True)
    ]
    return [line for line in group if line not in answers] + joined


def batches(groups: list[list[Line]], chance: random.Random) -> Iterator[list[Line]]:
    """A batch stays within one group, since two groups may both answer a question."""
    for group in groups:
        parts = max(round(sum(line.passage != NO_ANSWER for line in group) / PASSAGES_A_STEP), 1)
        lines = sorted(chance.sample(group, len(group)), key=lambda line: line.passage == NO_ANSWER)
        yield from (lines[part::parts] for part in range(parts))


def loss(encoder: Encoder, batch: list[Line], bar: Tensor) -> Tensor:
    """`bar` is the cosine that an answer should pass, and that nothing else should."""
    said, said_filled = encoder([line.passage for line in batch if line.passage != NO_ANSWER])
    asked, asked_filled = encoder([question for line in batch for question in line.questions])
    answers = torch.tensor([min(row, len(said)) for row, line in enumerate(batch) for _ in line.questions])
    cosines = asked[:, 0] @ said[:, 0].T
    with_none = torch.cat([cosines, bar.expand(len(asked), 1)], dim=1)
    # The words keep vectors of their own, for search to compare one by one.
    closest = torch.einsum("qtd,psd->qpts", asked, said).masked_fill(~said_filled[None, :, None], -1).amax(dim=-1)
    by_words = (closest * asked_filled[:, None]).sum(dim=-1) / asked_filled.sum(dim=-1, keepdim=True)
    known = answers < len(said)
    return functional.cross_entropy(40 * with_none, answers) + 0.5 * functional.cross_entropy(
        30 * by_words[known], answers[known]
    )


@torch.no_grad()
def first_bar(encoder: Encoder, group: list[Line]) -> Tensor:
    """Starts where most unanswered questions fall short of every passage."""
    said, _ = encoder([line.passage for line in group if line.passage != NO_ANSWER])
    asked, _ = encoder([question for line in group if line.passage == NO_ANSWER for question in line.questions])
    return (asked[:, 0] @ said[:, 0].T).amax(dim=1).quantile(0.9)


def train(encoder: Encoder, groups: list[list[Line]], epochs: int) -> Iterator[float]:
    """Yields the mean loss of each epoch."""
    chance, bar = (
        random.Random(0),
        nn.Parameter(torch.stack([first_bar(encoder, group) for group in groups[::40]]).mean()),
    )
    optimiser = torch.optim.AdamW([*encoder.parameters(), bar], LEARNING_RATE, weight_decay=0)
    steps = epochs * len(list(batches(groups, chance)))
    schedule = torch.optim.lr_scheduler.LambdaLR(optimiser, lambda step: min((step + 1) / 15, 1 - step / steps))
    for _ in range(epochs):
        losses = []
        for batch in sorted(batches(groups, chance), key=lambda _: chance.random()):
            optimiser.zero_grad()
            (total := loss(encoder, batch, bar)).backward()
            nn.utils.clip_grad_norm_(encoder.parameters(), 1)
            optimiser.step()
            schedule.step()
            losses.append(total.item())
        yield float(np.mean(losses))


def save(encoder: Encoder, target: Path) -> None:
    arrays = {
        f"{name}.{side}": factor.detach().half().numpy()
        for name, (up, down) in encoder.factors.items()
        for side, factor in (("up", KEPT * up), ("down", down))
    }
    np.savez_compressed(target, **arrays)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="holds the passages and their questions")
    parser.add_argument("target", type=Path)
    parser.add_argument("--epochs", type=int, default=2)
    options = parser.parse_args()
    torch.manual_seed(0)
    encoder = Encoder()
    for epoch, mean in enumerate(train(encoder, read_groups(options.folder), options.epochs), 1):
        print(f"Epoch {epoch}: loss {mean:.3f}", flush=True)
    save(encoder, options.target)


if __name__ == "__main__":
    main()
