"""The evidence judge's model: the reader's base model with an adapter of its own, which reads a turn in its context.

An input is a context and then a probe, such as a question. The probe sees the context, and the context doesn't see the
probe, so many probes can share one context.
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
# In tokens: the turn that is judged, one turn before it, all of those, and a question.
_TURN, _TURN_BEFORE, _CONTEXT, _STATEMENT = 240, 100, 170, 64
# Less context is enough for a turn that can't be a yes, or that is set against an earlier one.
_SHORT_CONTEXT = 56
# Of the turns around a decision, which hold details that later words may point to.
_TURN_AROUND = 36

# Attention grows with the square of the length, so probes beyond this many tokens are read in another pass.
_PROBES = 220

# The base model's own three, in its order. To a question, "holds" is a yes to what it asks about.
VERDICTS = ("holds", "neither", "against")
# reflection/training/README.md says what each means.
ACTS = ("yes", "no", "wait", "back", "proposal", "attempt", "observation", "other")
# What a question asks for: no approval, the approval of something that it names, or any approval at all.
ASKS = OTHER, APPROVAL, ANY_APPROVAL = "other", "approval", "any approval"
_EDGES = list(accumulate((len(VERDICTS), len(ACTS), len(ASKS), 2, 2, 2), initial=0))
# The last three are a no and a yes: the turn is about the question; this earlier turn is the one answered; nothing in
# the context bears this token out.
VERDICT, ACT, ASK, ABOUT, ANSWERED, UNFOUNDED = map(slice, _EDGES, _EDGES[1:])
# One unfounded word, such as another vendor's name, lowers these two.
LOWERED = [VERDICT.start, ABOUT.start + 1]

_SPEAKERS = {"user": "User", "assistant": "Assistant", "tool": "Tool"}

Encode = Callable[[str], list[int]]
Score = Callable[[Sequence[int], Sequence[Sequence[int]]], Floats]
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

    @property
    def agrees(self) -> float:
        """That it is a yes to anything."""
        return max(self.acts["yes"], self.confirms)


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


def decision(encode: Encode, turns: Sequence[Turn], proposal: int, yes: int) -> Pieces:
    """Gives a proposal and its yes, by their places, for later turns to be set against. A statement is both."""
    places = sorted({proposal - 2, proposal - 1, proposal, yes - 1, yes, yes + 1} & set(range(len(turns))))
    return [
        _turn(encode, turns[place], *((_TURN_BEFORE, "Earlier") if place in (proposal, yes) else (_TURN_AROUND, "")))
        for place in places
    ]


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

    def __init__(self, encode: Encode, score: Score) -> None:
        self._encode, self._score = encode, score

    def read(self, turns: Sequence[Turn], asked: str) -> Reply:
        *before, own, probe = self._by_piece(conversation(self._encode, turns), question(self._encode, asked))
        confirms, _neither, opposes = chances_of(probe[VERDICT]).tolist()
        acts = dict(zip(ACTS, chances_of(own[ACT]).tolist(), strict=True))
        answered = {back: _yes(scores[ANSWERED]) for back, scores in enumerate(reversed(before), 1)}
        answers = max((back for back in answered if answered[back] >= 0.25), key=answered.__getitem__, default=None)
        return Reply(_yes(probe[ABOUT]), confirms, opposes, acts, answers)

    def meets(self, turns: Sequence[Turn], statement: str) -> float:
        probe = self._by_piece(conversation(self._encode, turns), check(self._encode, statement))[-1]
        return float(chances_of(probe[VERDICT])[0])

    def undoes(self, later: Sequence[Sequence[Turn]], turns: Sequence[Turn], proposal: int, yes: int) -> list[float]:
        """Sets the last turn of each of `later` against the decision among `turns`."""
        decided, passes = decision(self._encode, turns, proposal, yes), list[list[Pieces]]()
        for probe in (conversation(self._encode, each, short=True) for each in later):
            if not passes or sum(map(len, chain(*passes[-1], probe))) > _PROBES:
                passes.append([])
            passes[-1].append(probe)
        found = []
        for probes in passes:
            pieces = self._by_piece(decided, *probes)
            found += [pieces[end - 1] for end in accumulate(map(len, [decided, *probes]))][1:]
        return [float(chances_of(scores[VERDICT])[2]) for scores in found]

    def asks(self, asked: str) -> str:
        """Returns one of `ASKS`."""
        other, named, general = chances_of(self._by_piece(question(self._encode, asked))[-1][ASK])
        return OTHER if other > named + general else APPROVAL if named > general else ANY_APPROVAL

    def _by_piece(self, context: Pieces, *probes: Pieces) -> list[Floats]:
        scores = self._score([self._encode("")[0], *chain(*context)], [list(chain(*probe)) for probe in probes])
        edges = list(accumulate(map(len, chain(context, *probes)), initial=1))
        pooled = []
        for rows in (scores[start:end] for start, end in pairwise(edges)):
            pooled.append(rows.mean(axis=0))
            pooled[-1][LOWERED] -= np.logaddexp.reduce(np.diff(rows[:, UNFOUNDED]), initial=0)
        return pooled


def _yes(scores: Floats) -> float:
    return float(chances_of(scores)[1])
