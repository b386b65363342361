"""Weighs what the judge's model says against how close the texts are. It reads acts well, but knows fewer words."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, field

from contexts.evidence.leads import Health
from memory.ai import embedder
from memory.ai.encoders.base import Floats
from memory.core.errors import Unavailable

Features = Mapping[str, float]

# `python -m benchmarks.context.fit_evidence` prints these.
CONFIRMING = {"model": 0.67, "closeness": 5.58, "words": 4.56, "translated": 2.2, "bias": -9.07}
REVERSING = {"model": 1.11, "asked": 0.35, "follows": 1.31, "closeness": 3.36, "translated": -5.11, "bias": -3.15}
# Below this chance from the model, no closeness would make it likely.
HOPELESS = 0.005
# With no embedder, the closeness of the usual near miss is assumed.
_USUAL_CLOSENESS = 1.0
# A near miss in the story's own words is very close too, so beyond this only the model can tell.
_CLOSEST = 1.3


def chance(weights: Features, features: Features) -> float:
    return 1 / (1 + math.exp(-sum(weight * {**features, "bias": 1}[name] for name, weight in weights.items())))


def log_odds(chance: float) -> float:
    return math.log((chance + 1e-4) / (1 - chance + 1e-4))


@dataclass(frozen=True)
class Scales:
    health: Health
    _vectors: dict[str, Floats] = field(default_factory=dict)

    def closeness(self, *texts: str) -> float:
        """Compares two texts. Each is embedded once for the whole call."""
        try:
            if not self.health.degraded and (model := embedder.wanted()) and embedder.reads(model, "".join(texts)):
                # This may run on the models' threads, so it can't wait for `embed_passages`, which needs them too.
                for text in set(texts).difference(self._vectors):
                    self._vectors[text] = model.embed_query(text).vector
                one, other = (self._vectors[text] for text in texts)
                return min(float(model.calibration.closeness(one @ other)), _CLOSEST)
        except Unavailable:
            self.health.degraded = True
        return _USUAL_CLOSENESS
