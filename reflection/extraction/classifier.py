"""Says what sort of sentence this is by its wording alone, with a linear model that `train_wording` fits.

It takes far less time than the reader. It spares the reader what is plainly nothing, and stands in when there is none.
"""

from dataclasses import dataclass
from functools import cache
from pathlib import Path

import numpy as np

from memory.ai.encoders.base import Floats
from reflection.extraction import lexicon
from reflection.extraction.features import features_of, is_readable
from reflection.reader.labels import ASKS, MEMORY_KINDS, SIGNAL_KINDS

KINDS = (*MEMORY_KINDS, *SIGNAL_KINDS)
# Nothing is kept of the last five: passing news, a one-off task or question, make-believe, small talk, impersonal text.
LABELS = (*KINDS, "news", "request", "pretend", "chat", "general")
MODEL = lexicon.DATA / "wording.npz"
ASKS_MODEL = lexicon.DATA / "asks.npz"
RULED_OUT = 0.15
# With fewer of its words known than this, a sentence is in another language, or too odd to rule out.
_FAMILIAR = 0.5


@dataclass(frozen=True)
class Verdict:
    chances: dict[str, float]
    is_familiar: bool = True

    @property
    def label(self) -> str:
        return max(self.chances, key=self.chances.__getitem__)

    @property
    def worth(self) -> float:
        """The chance that the sentence holds a memory or a signal of some kind."""
        return sum(self.chances[kind] for kind in KINDS)

    @property
    def rules_out(self) -> bool:
        return self.is_familiar and self.worth + self.chances["news"] < RULED_OUT


@dataclass(frozen=True)
class Model:
    rows: dict[str, int]
    weights: Floats
    bias: Floats
    labels: tuple[str, ...] = LABELS

    def judge(self, features: dict[str, float]) -> Verdict:
        known = [name for name in features if name in self.rows]
        scores = self.bias + np.array([features[name] for name in known]) @ self.weights[[self.rows[n] for n in known]]
        odds = np.exp(scores - scores.max())
        words = [name in self.rows for name in features if name.isalpha()]
        is_familiar = sum(words) >= _FAMILIAR * len(words)
        return Verdict(dict(zip(self.labels, (odds / odds.sum()).tolist(), strict=True)), is_familiar)


def classify(sentence: str) -> Verdict:
    if not is_readable(sentence):
        return Verdict({label: float(label == "general") for label in LABELS}, is_familiar=False)
    return load().judge(features_of(sentence))


def guess_ask(query: str) -> Verdict:
    """Says what a query asks for."""
    if not is_readable(query):
        return Verdict({ask: float(ask == "other") for ask in ASKS}, is_familiar=False)
    return load(ASKS_MODEL, ASKS).judge(features_of(query))


@cache
def load(path: Path = MODEL, labels: tuple[str, ...] = LABELS) -> Model:
    with np.load(path) as arrays:
        names = arrays["names"].tobytes().decode().split("\n")
        rows = {name: row for row, name in enumerate(names)}
        return Model(rows, arrays["weights"] * arrays["step"], arrays["bias"], labels)


def save(model: Model, path: Path) -> None:
    step = np.float32(np.abs(model.weights).max() / 127)
    np.savez_compressed(
        path,
        names=np.frombuffer("\n".join(model.rows).encode(), np.uint8),
        weights=np.rint(model.weights / step).astype(np.int8),
        step=step,
        bias=model.bias,
    )
