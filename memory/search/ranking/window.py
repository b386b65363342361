"""A window holds the candidates, and the two turns on either side of each."""

import numpy as np

from memory.ai.encoders.base import Floats
from memory.index.entries import Trait
from memory.search.ranking.corpus import Corpus
from memory.search.ranking.segment import Mask, Rows

NEIGHBOURS = ("previous", "next", "second_previous", "second_next")
TOPIC_TURNS = 6
# A note, a memory or a lone message has no turns around it. It stands in for them itself, at this strength.
_ALONE = 0.5


class Window:
    def __init__(self, corpus: Corpus, rows: Rows) -> None:
        layout = corpus.layout
        previous, following = rows + layout.to_previous[rows], rows + layout.to_next[rows]
        around = [previous, following, previous + layout.to_previous[previous], following + layout.to_next[following]]
        self.corpus, self.rows, self.previous, self.next = corpus, rows, previous, following
        self.alone: Mask = (previous == rows) & (following == rows)
        self.answers: Mask = self.has(Trait.QUESTION, previous) & (previous != rows)
        self.present = (np.array(around) != [rows, rows, previous, following]) + np.float32(_ALONE) * self.alone
        # Work is done once for each distinct passage. `slots` has a row for the candidates, and four for neighbours.
        self.distinct, slots = np.unique([rows, *around], return_inverse=True)
        self.slots = slots.reshape(5, len(rows))

    def spread(self, values: Floats) -> tuple[Floats, Floats]:
        return values[self.slots[0]], values[self.slots[1:]] * self.present

    def has(self, trait: Trait, rows: Rows | None = None) -> Mask:
        return self.corpus.layout.traits[self.rows if rows is None else rows] & int(trait) != 0  # type: ignore[no-any-return]


def lately(by_turn: Floats | Mask) -> Floats:
    """Takes the highest value along the first axis, which counts turns back, after fading each by its distance."""
    return (by_turn * np.exp(np.arange(len(by_turn), dtype=np.float32) / -4)[:, None, None]).max(axis=0)  # type: ignore[no-any-return]
