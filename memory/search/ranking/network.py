"""A network turns features into a score: a weighted sum, plus a few hidden units in which features interact."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np

from memory.ai.encoders.base import Floats

# A feature is named "group.feature". An explanation adds the points up by group.
Features = dict[str, Floats]
# A feature's row holds its weight in the sum, then in each hidden unit. A lone number is a weight in the sum.
Rows = Mapping[str, float | Sequence[float]]
BIAS, OUTPUT = "bias", "output"


@dataclass(frozen=True)
class Network:
    """Column 0 of each array is for the weighted sum, and the others are for the hidden units."""

    names: tuple[str, ...]
    weights: Floats
    bias: Floats
    output: Floats

    @classmethod
    def of(cls, rows: Rows) -> "Network":
        width = np.size(rows.get(OUTPUT, 1))
        table = {
            name: np.pad(np.array(row, np.float32, ndmin=1), (0, width - np.size(row))) for name, row in rows.items()
        }
        bias, output = table.pop(BIAS, np.zeros(width, np.float32)), table.pop(OUTPUT, np.ones(1, np.float32))
        return cls(tuple(table), np.array(list(table.values())), bias, output)

    def rows(self) -> dict[str, list[float]]:
        table = {**dict(zip(self.names, self.weights, strict=True)), BIAS: self.bias, OUTPUT: self.output}
        return {name: [round(weight, 3) for weight in row.tolist()] for name, row in table.items()}

    def score(self, features: Features) -> Floats:
        units = np.array([features[name] for name in self.names], np.float32).T @ self.weights + self.bias
        units[:, 1:] = np.tanh(units[:, 1:]) - np.tanh(self.bias[1:])
        return units @ self.output

    def points(self, features: Features, place: int) -> dict[str, float]:
        """Splits one score among the features. They share a hidden unit's part as they contributed to its input."""
        inputs = np.array([features[name][place] for name in self.names], float)[:, None] * self.weights
        totals = inputs.sum(axis=0)
        slopes = (np.tanh(totals + self.bias) - np.tanh(self.bias)) / np.where(totals == 0, 1, totals)
        slopes[0] = 1
        return dict(zip(self.names, (inputs @ (slopes * self.output)).tolist(), strict=True))

    def plus(self, added: Mapping[str, float], *, kept: float = 1) -> "Network":
        """Returns a network whose score is `kept` times this one's, plus a weighted sum of further features."""
        weights = np.pad(self.weights, ((0, len(added)), (0, 0)))
        weights[len(self.names) :, 0] = np.array(list(added.values())) / (kept * self.output[0])
        return replace(self, names=(*self.names, *added), weights=weights, output=self.output * np.float32(kept))
