"""Trains the evidence judge's adapter, mostly on decisions/. It needs PyTorch.

python -m reflection.training.train_judge TARGET.npz

One story in sixteen is held out.
"""

import random
from collections.abc import Iterator, Sequence
from functools import cache

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from reflection.reader import decisions
from reflection.training import examples, fitting
from reflection.training.decision_lessons import QuestionTeacher
from reflection.training.fitting import Encoded, surprise
from reflection.training.lesson_parts import Lesson, Probe
from reflection.training.lessons import is_held_out
from reflection.training.reversal_lessons import ReversalTeacher
from reflection.training.stories import read_stories

PARTS = {
    "verdict": decisions.VERDICT,
    "act": decisions.ACT,
    "ask": decisions.ASK,
    "about": decisions.ABOUT,
    "answered": decisions.ANSWERED,
    "unfounded": decisions.UNFOUNDED,
}
_WEIGHTS = (1, 0.5, 0.5, 0.3, 0.3, 0.1)
# Attention grows with the square of the length, so more probes than fit get a copy of their context.
_MOST_TOKENS = 320
_NO_YES = (False, True)


def encode(lesson: Lesson, start: int, chance: random.Random) -> Iterator[Encoded]:
    room = max(_MOST_TOKENS - sum(map(len, lesson.context)), 100)
    copies = 1 + sum(len(piece) for probe in lesson.probes for piece in probe.pieces) // room
    probes = chance.sample(lesson.probes, len(lesson.probes))
    return (_encode(lesson, probes[copy::copies], start) for copy in range(copies))


def _encode(lesson: Lesson, probes: Sequence[Probe], start: int) -> Encoded:
    """What is right of a piece stands in the row of its last token."""
    parts = [lesson.context, *(probe.pieces for probe in probes)]
    pieces = [(number, piece) for number, part in enumerate(parts) for piece in part]
    rows = [(start, 0, 0), *((token, each[0], place) for place, each in enumerate(pieces, 1) for token in each[1])]
    ids, probe_of, piece_of = map(torch.tensor, zip(*rows, strict=True))
    right = np.zeros((len(ids), decisions.UNFOUNDED.stop), np.bool_)
    ends = np.cumsum([len(piece) for _number, piece in pieces])
    turns = ends[: len(lesson.context)][::-1]
    right[turns[0], decisions.ASK] = [each == lesson.asks for each in decisions.ASKS]
    for end, act in zip(turns, lesson.acts[::-1], strict=False):
        right[end, decisions.ACT] = [each == act for each in decisions.ACTS]
    for back, end in enumerate(turns[1:] if lesson.answers is not None else (), 1):
        right[end, decisions.ANSWERED] = [each == (back == lesson.answers) for each in _NO_YES]
    for probe, end in zip(probes, ends[np.cumsum(list(map(len, parts)))[1:] - 1], strict=True):
        right[end, decisions.VERDICT] = [each == probe.verdict for each in decisions.VERDICTS]
        right[end, decisions.ABOUT] = [each is probe.about for each in _NO_YES]
        right[end, decisions.ACT] = [each == probe.act for each in decisions.ACTS]
        if probe.unfounded is not None:
            marks = [[each == (token in probe.unfounded) for each in _NO_YES] for token in probe.pieces[-1]]
            right[end + 1 - len(marks) : end + 1, decisions.UNFOUNDED] = marks
    return Encoded(lesson.group, ids, torch.from_numpy(right), probe_of, piece_of)


def pool(scores: Tensor, batch: Sequence[Encoded]) -> Tensor:
    """Gives each token the scores of its piece, as `DecisionReader` works them out."""
    piece_of = fitting.padded(batch, "piece_of")
    together = piece_of[:, :, None] == piece_of[:, None, :]
    pooled = together.float() @ scores[..., : decisions.UNFOUNDED.start] / together.sum(-1, keepdim=True)
    unfounded = scores[..., decisions.UNFOUNDED]
    doubt = functional.softplus(unfounded.diff().mT.masked_fill(~together, -1e4).logsumexp(-1, keepdim=True))
    is_lowered = torch.isin(torch.arange(pooled.shape[-1]), torch.tensor(decisions.LOWERED))
    return torch.cat([pooled - doubt * is_lowered, unfounded], -1)


def loss(scores: Tensor, right: Tensor) -> Tensor:
    parts = zip(PARTS.values(), _WEIGHTS, strict=True)
    losses = [weight * surprise(scores[..., part], right[..., part]).sum() for part, weight in parts]
    return torch.stack(losses).sum() / 24


def main() -> None:
    options = fitting.parser(__doc__, passes=3, rate=6e-4).parse_args()
    tokenizer = fitting.tokenizer(decisions.MAX_TOKENS)
    ids_of = cache(lambda text: tokenizer.encode(text, encode_special_tokens=True).ids)

    def encoded(chance: random.Random, held_out: bool) -> list[Encoded]:
        stories = [each for each in read_stories() if is_held_out(each.said[0].turn.text) == held_out]
        asked = [each for each in examples.read_asked() if is_held_out(each.said[0]) == held_out]
        pairs = [each for each in examples.read_pairs() if is_held_out(each.block) == held_out]
        pairs = [each for each in pairs if each.topic != examples.PURPOSE and each.bearing != "forget"]
        questions, reversals = QuestionTeacher(stories, ids_of, chance), ReversalTeacher(stories, ids_of, chance)
        lessons = (
            *questions.of_stories(),
            *reversals.of_stories(),
            *questions.of_asked(asked, len(stories) // 5),
            *reversals.of_pairs(pairs, len(stories) // 12),
        )
        return [each for lesson in lessons for each in encode(lesson, ids_of("")[0], chance)]

    fitting.fit(options, PARTS, encoded, loss, pool=pool, batches_per_step=2)


if __name__ == "__main__":
    main()
