"""The evidence judge's model: the reader's base model with an adapter of its own, which reads a turn in its context.

An input is a context and then a probe, such as a question. The probe sees the context, and the context doesn't see the
probe, so training can put many probes after one context.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import accumulate, chain, pairwise

import numpy as np

from memory.ai.encoders.base import Floats
from reflection.reader.tags import chances_of

# Of one text, before it is cut to size.
MAX_TOKENS = 4096
TURNS_BEFORE = 5
# In tokens: the turn that is judged, one turn before it, all of those, and a question. An input holds 512.
_TURN, _TURN_BEFORE, _CONTEXT, _STATEMENT = 240, 100, 170, 64
# Less context is enough for a turn that can't be a yes, or that is set against an earlier one.
_SHORT_CONTEXT = 56

# The base model's own three, in its order. To a question, "holds" is a yes to what it asks about.
VERDICTS = ("holds", "neither", "against")
# reflection/training/README.md says what each means.
ACTS = ("yes", "no", "wait", "back", "proposal", "attempt", "observation", "other")
_EDGES = list(accumulate((len(VERDICTS), len(ACTS), 2, 2, 2, 2), initial=0))
# The last four are a no and a yes: the turn is about the question; the question asks for approval; this earlier turn
# is the one answered; nothing in the context bears this token out.
VERDICT, ACT, ABOUT, ASKS_APPROVAL, ANSWERED, UNFOUNDED = map(slice, _EDGES, _EDGES[1:])
# One unfounded word, such as another vendor's name, lowers these two.
LOWERED = [VERDICT.start, ABOUT.start + 1]

_WORTH_REREADING = 0.05
_SPEAKERS = {"user": "User", "assistant": "Assistant", "tool": "Tool"}

Encode = Callable[[str], list[int]]
# The ids of each turn or statement. Each ends in a real separator, so that no text can pose as another turn.
Pieces = list[list[int]]


@dataclass(frozen=True)
class Turn:
    role: str | None
    text: str


@dataclass(frozen=True)
class Reply:
    """The chances of what a turn is to a question."""

    about: float
    confirms: float
    opposes: float
    acts: dict[str, float]
    answers: int | None  # How many turns back the proposal stands.


def conversation(encode: Encode, turns: Sequence[Turn], *, short: bool = False) -> Pieces:
    """Gives the last turn, and as many before it as find room."""
    room = _SHORT_CONTEXT if short or turns[-1].role != "user" else _CONTEXT
    pieces = [_turn(encode, turns[-1], _TURN, "Now")]
    for turn in reversed(turns[-TURNS_BEFORE - 1 : -1]):
        if room < 12:
            break
        pieces.insert(0, _turn(encode, turn, min(room, _TURN_BEFORE)))
        room -= len(pieces[0])
    return pieces


def decision(encode: Encode, turns: Sequence[Turn]) -> Pieces:
    """Gives a statement, or a proposal and its yes, for later turns to be set against."""
    return [_turn(encode, turn, _TURN_BEFORE, "Earlier") for turn in turns[-2:]]


def question(encode: Encode, text: str) -> Pieces:
    return [_cut(encode(f"Question: {text}")[1:], _STATEMENT)]


def check(encode: Encode, text: str) -> Pieces:
    return [_cut(encode(f"Check: {text}")[1:], _STATEMENT)]


def _turn(encode: Encode, turn: Turn, most: int, mark: str = "") -> list[int]:
    return _cut(encode(f"{mark} {_SPEAKERS.get(turn.role or '', 'Note')}: {turn.text}".lstrip())[1:], most)


def _cut(ids: list[int], most: int) -> list[int]:
    """The middle goes. The end is where a turn asks or objects."""
    return ids if len(ids) <= most else ids[: most * 2 // 5] + ids[most * 2 // 5 - most :]


class DecisionReader:
    """In each method, the last of `turns` is the one that is judged."""

    def __init__(self, encode: Encode, score: Callable[[Sequence[int], Sequence[int]], Floats]) -> None:
        self._encode, self._score = encode, score

    def read(self, turns: Sequence[Turn], asked: str) -> Reply:
        *before, own, probe = self._by_piece(conversation(self._encode, turns), question(self._encode, asked))
        confirms, _neither, opposes = chances_of(probe[VERDICT]).tolist()
        acts = dict(zip(ACTS, chances_of(own[ACT]).tolist(), strict=True))
        answered = {back: _yes(scores[ANSWERED]) for back, scores in enumerate(reversed(before), 1)}
        answers = max((back for back in answered if answered[back] >= 0.25), key=answered.__getitem__, default=None)
        # The yes must hold without an earlier proposal that it doesn't answer, which the question may be about.
        proposals = [back for back in answered if chances_of(before[-back][ACT])[ACTS.index("proposal")] >= 0.5]
        if answers and confirms >= _WORTH_REREADING and (rivals := [back for back in proposals if back > answers]):
            confirms = min(confirms, self.read(turns[-rivals[0] :], asked).confirms)
        return Reply(_yes(probe[ABOUT]), confirms, opposes, acts, answers)

    def meets(self, turns: Sequence[Turn], statement: str) -> float:
        probe = self._by_piece(conversation(self._encode, turns), check(self._encode, statement))[-1]
        return float(chances_of(probe[VERDICT])[0])

    def undoes(self, turns: Sequence[Turn], earlier: Sequence[Turn]) -> float:
        probe = self._by_piece(decision(self._encode, earlier), conversation(self._encode, turns, short=True))[-1]
        return float(chances_of(probe[VERDICT])[2])

    def asks_approval(self, asked: str) -> float:
        return _yes(self._by_piece(question(self._encode, asked), [])[-1][ASKS_APPROVAL])

    def _by_piece(self, context: Pieces, probe: Pieces) -> list[Floats]:
        scores = self._score([self._encode("")[0], *chain(*context)], list(chain(*probe)))
        edges = list(accumulate(map(len, context + probe), initial=1))
        pooled = []
        for rows in (scores[start:end] for start, end in pairwise(edges)):
            pooled.append(rows.mean(axis=0))
            pooled[-1][LOWERED] -= np.logaddexp.reduce(np.diff(rows[:, UNFOUNDED]), initial=0)
        return pooled


def _yes(scores: Floats) -> float:
    return float(chances_of(scores)[1])
