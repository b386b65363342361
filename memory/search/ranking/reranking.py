"""In thorough mode, a cross-encoder reads the query beside each of the best passages."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from memory.ai.encoders.base import Floats
from memory.index.entries import Trait
from memory.language.retelling import retell, third_person
from memory.language.sentences import UP_TO_ANY_STOP
from memory.search.ranking.corpus import Corpus
from memory.search.ranking.network import Features
from memory.search.ranking.segment import Rows
from memory.search.ranking.window import Window

DEPTH = 50


@dataclass(frozen=True)
class Reader:
    passages: Callable[[Rows], Sequence[tuple[str, str]]]  # The label and the text of each row.
    score: Callable[[Sequence[str]], Floats]


def describe(corpus: Corpus, rows: Rows, reader: Reader) -> Features:
    """`rows` are best first. Those past the depth aren't read, and count as the worst that was."""
    layout, read = corpus.layout, rows[:DEPTH]
    previous, following = read + layout.to_previous[read], read + layout.to_next[read]
    distinct = np.unique([read, previous, following])
    passages = dict(zip(distinct.tolist(), reader.passages(distinct), strict=True))
    turns = zip(read.tolist(), previous.tolist(), following.tolist(), strict=True)
    logits = reader.score([_wording(corpus, passages, *turn) for turn in turns])
    own = np.pad(logits, (0, len(rows) - len(read)), constant_values=logits.min()) / np.float32(10) + np.float32(1.2)
    window = Window(corpus, rows)
    is_near = (window.distinct[window.slots][:, :, None] == rows).any(axis=0)
    return {
        "reranker.score": own,
        "reranker.window": np.where(is_near, own, own.min()).max(axis=1),
        "reranker.sitting": corpus.best_in_sitting(rows, own),
    }


def _wording(corpus: Corpus, passages: dict[int, tuple[str, str]], row: int, previous: int, following: int) -> str:
    """A reply is read after the question that it answers."""

    def speaker(turn: int) -> str:
        return passages[turn][0] if corpus.layout.traits[turn] & Trait.HAS_SPEAKER else ""

    listener = next((name for name in map(speaker, (previous, following)) if name != speaker(row)), "")
    wording = retell(*passages[row], is_speaker=bool(speaker(row)), listener=listener)
    if previous == row:
        return wording
    before = passages[previous][1]
    if speaker(previous) and speaker(previous) == listener:
        before = third_person(before, speaker=listener, listener=speaker(row))
    questions = [sentence.strip() for sentence in UP_TO_ANY_STOP.findall(before) if sentence.endswith(("?", "？"))]
    return f"{questions[-1][-200:]} {wording}" if questions else wording
