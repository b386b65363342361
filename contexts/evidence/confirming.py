"""Weighs whether a turn confirms what was asked. The judge's model reads the act, and the embedder knows more words."""

import math
from collections.abc import Sequence

from contexts.evidence.leads import Health
from memory.ai import embedder
from memory.core.errors import Unavailable
from memory.language.detection import language_of
from reflection.reader.decisions import Reply, Turn

# Of the model's log odds, the log of its chance that this is a yes, and the question's closeness to the turns.
# `python -m benchmarks.context.fit_confirmation` prints them, with a bias that keeps false confirmations rare.
_WEIGHTS, _BIAS = (1.0, 0.17, 6.12), -7.92
# With no embedder, the closeness of the usual near miss is assumed.
_USUAL_CLOSENESS = 1.0
# A near miss in the story's own words is very close too, so beyond this only the model can tell.
_CLOSEST = 1.25
# The same thing in two languages is about this much less close.
_TRANSLATED = 0.2
# Below this, no closeness would make a confirmation.
_HOPELESS = 0.05


def calibrate(health: Health) -> None:
    """Call this before anything below runs on the models' threads: calibrating waits for those threads itself."""
    try:
        if model := embedder.wanted():
            model.calibration  # noqa: B018
    except Unavailable:
        health.degraded = True


def confirmation_of(reply: Reply, turns: Sequence[Turn], question: str, health: Health) -> float:
    if reply.confirms < _HOPELESS:
        return reply.confirms
    rows = zip(_WEIGHTS, features(reply, turns, question, health), strict=True)
    return 1 / (1 + math.exp(-sum(weight * value for weight, value in rows) - _BIAS))


def features(reply: Reply, turns: Sequence[Turn], question: str, health: Health) -> tuple[float, ...]:
    said = " ".join(turn.text for turn in turns)
    odds = (reply.confirms + 1e-4) / (1 - reply.confirms + 1e-4)
    by_model = math.log(odds), math.log(reply.acts["yes"] + 1e-3)
    try:
        if not health.degraded and (model := embedder.wanted()) and embedder.reads(model, said + question):
            # This runs on the models' threads, so it can't wait for `embed_passages`, which needs them too.
            closeness = model.calibration.closeness(model.embed_query(said).vector @ model.embed_query(question).vector)
            allowance = _TRANSLATED * (language_of(question) != language_of(said))
            return *by_model, min(float(closeness) + allowance, _CLOSEST)
    except Unavailable:
        health.degraded = True
    return *by_model, _USUAL_CLOSENESS
