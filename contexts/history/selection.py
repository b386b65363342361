"""A summary is a selection of pieces of a round. A piece is never taken without the piece that it needs."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from enum import Enum, auto
from functools import cached_property
from itertools import pairwise

from memory.language.tokens import count_tokens

_ELLIPSIS_TOKENS = 2


class Kind(Enum):
    PROSE = auto()
    FIGURE = auto()  # A sentence or clause with a number or a condition.
    ROW = auto()  # A row of a table, or an item of a list.
    FILTER = auto()  # A query's tables and conditions.
    DETAIL = auto()  # The rest of a query, or a tool call.
    LABEL = auto()  # A heading or a keyword, which is taken only for a piece that needs it.


@dataclass(eq=False)
class Piece:
    text: str
    kind: Kind
    needs: "Piece | None" = None
    glue: str = " "  # What joins it to the piece before.
    priority: int = 0  # Among pieces of a kind, a higher one is taken first.

    @cached_property
    def tokens(self) -> int:
        return count_tokens(self.glue + self.text)


class Selection:
    def __init__(self, sides: Sequence[Sequence[Piece]], budget: int) -> None:
        self._places = {piece: (side, n) for side, pieces in enumerate(sides) for n, piece in enumerate(pieces)}
        self._next = {piece: following for pieces in sides for piece, following in pairwise(pieces)}
        self._chosen: set[Piece] = set()
        self._budget = self._left = budget

    def __contains__(self, piece: Piece) -> bool:
        return piece in self._chosen

    def take(self, pieces: Iterable[Piece], most: int | None = None) -> None:
        """Adds each piece that fits, in the order given, and spends at most `most` tokens."""
        floor = 0 if most is None else max(0, self._left - most)
        for piece in pieces:
            if added := self._with_needs(piece, self._left - floor - _ELLIPSIS_TOKENS):
                left = self._budget - count_tokens(self._written(self._chosen | added))
                if left >= floor:
                    self._chosen |= added
                    self._left = left

    def text(self) -> str:
        return self._written(self._chosen)

    def _with_needs(self, piece: Piece | None, room: int) -> set[Piece]:
        added = set()
        while piece and piece not in self._chosen:
            room -= piece.tokens
            if room < 0:
                return set()
            added.add(piece)
            piece = piece.needs
        return added

    def _written(self, pieces: set[Piece]) -> str:
        """An arrow separates the sides. An ellipsis shows a gap, or that a query, list or sentence was cut short."""
        ordered = sorted(pieces, key=self._places.__getitem__)
        last_of = {self._places[piece][0]: piece for piece in ordered}
        sides: dict[int, str] = {}
        for piece in ordered:
            side, following = self._places[piece][0], self._next.get(piece)
            text = sides[side] + (piece.glue or " " * sides[side].endswith("…")) if side in sides else ""
            is_cut = following and following not in pieces and (following.needs or piece is not last_of[side])
            sides[side] = text + piece.text + (" …" if is_cut else "")
        return " → ".join(sides.values())
