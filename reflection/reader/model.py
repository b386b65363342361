"""Turns the reader's scores into statements, into verdicts on pairs, and into what a question asks for."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import lru_cache

import numpy as np
import regex

from memory.ai.encoders.base import Floats
from reflection.reader import inputs, labels, tags
from reflection.reader.inputs import Before

_OUTSIDE, _BEGINS, _INSIDE, _SUBJECT = range(len(labels.ROLES))
_MARKED = regex.compile(r"[,;:.!?，、；：。！？—–(（]|[^\x00-\x7f] ")
_JOINING = regex.compile(r"(?i)(?:and|but|so|plus|also)\b|&")
_EDGE = " \t\n,;:.!?，、；：。！？—–"
# A piece with fewer tokens is a slip, unless it is all that there is.
_SHORTEST = 3
# A statement seldom ends where there is no punctuation. This is in log odds.
_UNMARKED_END = 12
# In characters. No more than this can fit into the input.
_LONGEST = 2000
# Training calibrates the bearings together with the answers to questions, which leaves verdicts on changes too flat.
# These were chosen on benchmarks/data/changes/development.jsonl.
_SHARPNESS = 1.6
_TOWARDS_CHANGE = np.array([0.8 * (each in ("ends", "done", "moved")) for each in labels.BEARINGS], np.float32)


Scorer = Callable[[str | tuple[str, str]], tuple[list[str], Floats]]


@dataclass(frozen=True)
class Clause:
    """One statement, by its place in the sentence. `subject` is what it shares with a clause before it."""

    start: int
    end: int
    kinds: dict[str, float]
    subject: str = ""
    sureness: float = 1  # That these very tokens are a statement.

    @property
    def kind(self) -> str:
        return max(self.kinds, key=self.kinds.__getitem__)


@dataclass(frozen=True)
class Reading:
    """The clauses are the likeliest ones if the sentence holds any. `worth` is the chance that it does."""

    sorts: dict[str, float]
    clauses: tuple[Clause, ...] = ()
    named: tuple[tags.Named, ...] = ()
    values: dict[str, str] = field(default_factory=dict)  # By profile field, and "amount".
    asks: dict[str, float] = field(default_factory=dict)

    @property
    def sort(self) -> str:
        return max(self.sorts, key=self.sorts.__getitem__)

    @property
    def worth(self) -> float:
        return self.sorts["keep"] + self.sorts["leans"]

    @property
    def leans(self) -> bool:
        return self.sorts["leans"] > self.sorts["keep"]


@dataclass(frozen=True)
class Bearing:
    """The chances of how later words bear on an earlier statement. To a task, `ends` means that it is called off."""

    same: float
    apart: float
    ends: float
    done: float
    moved: float
    forget: float

    @property
    def changed(self) -> float:
        return self.ends + self.done + self.moved


class Reader:
    def __init__(self, score: Scorer) -> None:
        self._score = score
        self._compare = lru_cache(maxsize=256)(self._first_row)

    def read(self, sentence: str, before: Before | None = None) -> Reading:
        whole, places, scores = self._by_token(inputs.sentence_input(sentence, before))
        return Reading(
            _chances(labels.SORTS, whole[labels.SORT]),
            tuple(_clauses(sentence, places, scores)),
            tags.find_named(sentence, places, scores),
            tags.find_values(sentence, places, scores),
            _chances(labels.ASKS, whole[labels.ASK]),
        )

    def value_of(self, statement: str, name: str, description: str, examples: Sequence[str]) -> str:
        """Returns the words that give a custom field's present value, if the statement has any."""
        whole, places, scores = self._by_token(inputs.field_input(statement[:_LONGEST], name, description, examples))
        return tags.find_values(statement, places, scores).get("custom", "") if _holds(whole) >= 0.5 else ""

    def helps(self, question: str, said: str, *, by_assistant: bool = False) -> float:
        """Returns the chance that these words help to answer the question."""
        return _holds(self._score(inputs.answer_input(question, said[:_LONGEST], by_assistant=by_assistant))[1][0])

    def judge(self, earlier: str, later: str) -> Bearing:
        scores, is_whole = self._compare(inputs.pair_input(earlier[:_LONGEST], later[:_LONGEST]))
        chances = _chances(labels.BEARINGS, scores[labels.BEARING] * _SHARPNESS + _TOWARDS_CHANGE)
        # Of texts that were read only in part, nothing is surer than that they are apart.
        return Bearing(**chances if is_whole else {name: (chances[name] + (name == "apart")) / 2 for name in chances})

    def serves(self, purpose: str, statement: str) -> float:
        """Returns the chance that an agent with this purpose should keep the statement."""
        scores, _is_whole = self._compare(inputs.purpose_input(purpose[:_LONGEST], statement))
        return _holds(scores)

    def _by_token(self, source: str | tuple[str, str]) -> tuple[Floats, list[tuple[int, int]], Floats]:
        """Returns the scores for the whole, and the places and scores of the first text's tokens."""
        tokens, scores = self._score(source)
        own = tokens[1 : tokens.index(tokens[-1])]
        places = inputs.locate(own, source if isinstance(source, str) else source[0])
        return scores[0], places, scores[1 : len(own) + 1]

    def _first_row(self, pair: tuple[str, str]) -> tuple[Floats, bool]:
        tokens, scores = self._score(pair)
        return scores[0].copy(), len(tokens) < inputs.MAX_TOKENS


def _clauses(sentence: str, places: Sequence[tuple[int, int]], scores: Floats) -> Iterator[Clause]:
    roles = _likeliest_roles(scores[:, labels.ROLE], [_cost_of_cut(sentence, start) for start, _end in places])
    runs: list[tuple[int, list[int]]] = []
    for row, role in enumerate(roles):
        if role == _INSIDE or (runs and role != _BEGINS and role == runs[-1][0]):
            runs[-1][1].append(row)
        else:
            runs.append((role, [row]))
    statements = [rows for role, rows in runs if role == _BEGINS]
    subject: tuple[int, int] | None = None
    is_first = True
    for role, rows in runs:
        # What follows the last token that was read belongs with it.
        start, end = places[rows[0]][0], places[rows[-1] + 1][0] if rows[-1] + 1 < len(places) else len(sentence)
        start, end = _trimmed(sentence, start, end)
        if role == _SUBJECT:
            subject, is_first = (start, end), True
        elif role == _BEGINS and start < end and (len(rows) >= _SHORTEST or rows is max(statements, key=len)):
            kinds = _chances(labels.KINDS, scores[rows, labels.KIND].mean(axis=0))
            sureness = 1 - float(np.mean([_chances(labels.ROLES, scores[row, labels.ROLE])["outside"] for row in rows]))
            if subject and not is_first:
                yield Clause(start, end, kinds, sentence[subject[0] : subject[1]], sureness)
            else:
                yield Clause(subject[0] if subject else start, end, kinds, sureness=sureness)
            is_first = False


def _likeliest_roles(scores: Floats, costs: Sequence[float]) -> list[int]:
    """Finds the best roles that hold at least one statement. `costs` are those of ending one before each token."""
    # The states are the roles before any statement, and then the roles from the first statement on.
    roles = np.array([_OUTSIDE, _SUBJECT, _BEGINS, _INSIDE, _OUTSIDE, _SUBJECT])
    free = np.array([[1, 1, 1, 0, 0, 0]] * 2 + [[0, 0, 1, 1, 1, 1]] * 2 + [[0, 0, 1, 0, 1, 1]] * 2, np.bool_)
    held = np.eye(6, dtype=np.bool_)[[0, 1, 3, 3, 4, 5]]
    if not len(scores):
        return []
    best, trail = np.where(free[0], scores[0, roles], -np.inf), []
    ends = free & ~held & np.isin(roles, (_BEGINS, _INSIDE))[:, None]
    for row, cost in zip(scores[1:], costs[1:], strict=True):
        ways = np.where(held if cost == np.inf else free, best[:, None] - np.where(ends, cost, 0), -np.inf)
        trail.append(ways.argmax(axis=0))
        best = ways.max(axis=0) + row[roles]
    path = [2 + int(best[2:].argmax())]
    for came_from in reversed(trail):
        path.append(int(came_from[path[-1]]))
    return [int(roles[state]) for state in reversed(path)]


def _cost_of_cut(sentence: str, place: int) -> float:
    around = sentence[max(place - 1, 0) : place + 1]
    if tags.WITHIN_WORD.fullmatch(around):
        return np.inf
    return (
        0
        if _MARKED.search(sentence[max(place - 2, 0) : place + 1]) or _JOINING.match(sentence, place)
        else _UNMARKED_END
    )


def _trimmed(sentence: str, start: int, end: int) -> tuple[int, int]:
    piece = sentence[start:end]
    return end - len(piece.lstrip(_EDGE)), start + len(piece.rstrip(_EDGE))


def _chances(names: Sequence[str], scores: Floats) -> dict[str, float]:
    return dict(zip(names, tags.chances_of(scores).tolist(), strict=True))


def _holds(scores: Floats) -> float:
    """Any pair that asks for a yes or a no is answered by the first two bearings."""
    return float(tags.chances_of(scores[:2])[0])
