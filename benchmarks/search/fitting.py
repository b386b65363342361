"""Fits one network to examples, by stochastic gradient descent."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass

import numpy as np
from scipy.special import expit

from memory.ai.encoders.base import Floats
from memory.search.ranking.network import Features, Network
from memory.search.ranking.segment import Mask

STEPS = 700
BATCH = 384
LEARNING_RATE = 0.02


@dataclass(frozen=True)
class Example:
    """An example is one query: the features of its candidates, which of them are right, and how much it counts."""

    features: Features
    right: Mask
    weight: float


# Takes the scores, and which candidates are right and which wrong. Returns the slope of the loss for each score.
Slopes = Callable[[Floats, Mask, Mask], Floats]


def ranking_slopes(scores: Floats, right: Mask, wrong: Mask) -> Floats:
    """A softmax loss, in which each piece of evidence competes with the passages that aren't evidence."""
    odds = np.exp(np.clip(scores - scores.max(axis=1, keepdims=True), -60, 0))
    rivals = (odds * wrong).sum(axis=1, keepdims=True)
    pull = right / (odds + rivals) / right.sum(axis=1, keepdims=True)
    return np.asarray(odds * wrong * pull.sum(axis=1, keepdims=True) - pull * rivals, np.float32)


def judging_slopes(scores: Floats, right: Mask, wrong: Mask) -> Floats:
    """A logistic loss, which makes each score the log odds that its candidate is right."""
    return np.asarray((expit(scores) - right) * (right | wrong), np.float32)


def fit(
    examples: Sequence[Example], slopes: Slopes, *, hidden: int, penalty: float, fixed: Mapping[str, float] = {}
) -> Network:
    names = tuple(name for name in examples[0].features if name not in fixed)
    most = max(len(example.right) for example in examples)
    table, given = (
        np.zeros((len(examples), most, len(names) + 1), np.float32),
        np.zeros((len(examples), most), np.float32),
    )
    right, present = np.zeros((2, len(examples), most), np.bool_)
    for row, example in enumerate(examples):
        size = len(example.right)
        table[row, :size, :-1] = np.array([example.features[name] for name in names]).T
        given[row, :size] = sum(weight * example.features[name] for name, weight in fixed.items())
        right[row, :size], present[row, :size] = example.right, True
    centre, spread = table[present].mean(axis=0), table[present].std(axis=0) + np.float32(0.1)
    table = (table - centre) / spread * present[:, :, None]
    table[:, :, -1] = 1
    shares = np.array([example.weight for example in examples])

    chance = np.random.default_rng(0)
    # The last input is a constant, so its row is the bias. The row after it holds the hidden units' outputs.
    values = np.pad(chance.normal(0, 0.1, (len(names) + 2, hidden)), ((0, 0), (1, 0))).astype(np.float32)
    weights, output = values[:-1], values[-1]
    penalties = np.full_like(values, 2 * penalty)
    penalties[-2, 0] = 0
    mean, square = np.zeros((2, *values.shape), np.float32)
    for step, batch in enumerate(chance.choice(len(examples), (STEPS, BATCH), p=shares / shares.sum()), 1):
        inputs = table[batch].reshape(-1, len(names) + 1)
        units = inputs @ weights
        active = np.tanh(units[:, 1:])
        scores = (units[:, 0] + active @ output[1:]).reshape(BATCH, most) + given[batch]
        slope = slopes(scores, right[batch], present[batch] & ~right[batch]).reshape(-1, 1) / BATCH
        gradient = penalties * values
        gradient[:-1] += inputs.T @ np.hstack([slope, slope * (1 - active**2) * output[1:]])
        gradient[-1, 1:] += slope[:, 0] @ active
        # This is Adam, with a rate that falls to nothing.
        mean, square = 0.9 * mean + 0.1 * gradient, 0.99 * square + 0.01 * gradient**2
        values -= LEARNING_RATE * (1 - step / STEPS) * mean / (np.sqrt(square / (1 - 0.99**step)) + 1e-8)

    scaled = weights[:-1] / spread[:-1, None]
    bias = weights[-1] - centre[:-1] @ scaled
    # A network counts each hidden unit from its value at no input. Only a judge has any use for a constant.
    bias[0] = bias[0] + np.tanh(bias[1:]) @ output[1:] if slopes is judging_slopes else 0
    return Network(names, scaled, bias, np.r_[np.float32(1), output[1:]]).plus(fixed)
