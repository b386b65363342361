"""Says what sort of sentence this is, with two linear models that `training/train.py` fits.

One reads the wording alone. The other also reads the sentence encoder's vector, and is asked only when the first
can't rule the sentence out.
"""

from dataclasses import dataclass
from functools import cache
from pathlib import Path

import numpy as np

from memory.ai.encoders.base import Floats
from reflection.extraction import lexicon
from reflection.extraction.candidates import MEMORY_KINDS, SIGNAL_KINDS
from reflection.extraction.encoder import Encoder
from reflection.extraction.features import features_of, is_readable

KINDS = (*MEMORY_KINDS, *SIGNAL_KINDS)
# Nothing is kept of the last four: a one-off task or question, make-believe, small talk, and impersonal text.
LABELS = (*KINDS, "request", "pretend", "chat", "general")
WORDING_MODEL = lexicon.DATA / "wording.npz"
MEANING_MODEL = lexicon.DATA / "meaning.npz"
RULED_OUT = 0.15


@dataclass(frozen=True)
class Verdict:
    chances: dict[str, float]

    @property
    def label(self) -> str:
        return max(LABELS, key=self.chances.__getitem__)

    @property
    def kind(self) -> str:
        return max(KINDS, key=self.chances.__getitem__)

    @property
    def worth(self) -> float:
        """The chance that the sentence holds a memory or a signal of some kind."""
        return sum(self.chances[kind] for kind in KINDS)


@dataclass(frozen=True)
class Model:
    rows: dict[str, int]
    weights: Floats
    vector_weights: Floats
    bias: Floats

    def judge(self, features: dict[str, float], vector: Floats | None = None) -> Verdict:
        known = [name for name in features if name in self.rows]
        scores = self.bias + np.array([features[name] for name in known]) @ self.weights[[self.rows[n] for n in known]]
        if vector is not None:
            scores += vector @ self.vector_weights
        odds = np.exp(scores - scores.max())
        return Verdict(dict(zip(LABELS, (odds / odds.sum()).tolist(), strict=True)))


def classify(sentence: str, encoder: Encoder | None) -> Verdict:
    if not is_readable(sentence):
        return Verdict({label: float(label == "general") for label in LABELS})
    features = features_of(sentence)
    verdict = load(WORDING_MODEL).judge(features)
    if encoder is None or verdict.worth < RULED_OUT:
        return verdict
    return load(MEANING_MODEL).judge(features, encoder(sentence))


@cache
def load(path: Path) -> Model:
    with np.load(path) as arrays:
        names = arrays["names"].tobytes().decode().split("\n")
        weights = arrays["weights"] * arrays["step"]
        return Model({name: row for row, name in enumerate(names)}, weights, arrays["vector_weights"], arrays["bias"])


def save(model: Model, path: Path) -> None:
    step = np.float32(np.abs(model.weights).max() / 127)
    np.savez_compressed(
        path,
        names=np.frombuffer("\n".join(model.rows).encode(), np.uint8),
        weights=np.rint(model.weights / step).astype(np.int8),
        step=step,
        vector_weights=model.vector_weights,
        bias=model.bias,
    )
