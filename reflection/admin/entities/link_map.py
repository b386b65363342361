"""Lays out the map of links. It uses no database.

Nodes stand on two arcs around the user, one to a row, with their labels facing outwards. So no label can meet another,
and no line can cross one.
"""

import math
import unicodedata
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from uuid import UUID

from reflection.entities.portraits import Portrait

MOST_NODES = 24
MOST_LINES = 40
WIDTH, ROW = 720, 40
_RADIUS, _GAP = 170, 12
_LABEL_EMS = 12.5  # What fits between an arc and the edge, at the stylesheet's 14 pixels.


@dataclass(frozen=True)
class Node:
    portrait: Portrait
    x: int
    y: int

    @property
    def is_left(self) -> bool:
        return self.x < WIDTH // 2

    @property
    def label_x(self) -> int:
        return self.x - _GAP if self.is_left else self.x + _GAP

    @property
    def label(self) -> str:
        return shortened(self.portrait.name)


@dataclass(frozen=True)
class LinkMap:
    width: int
    height: int
    x: int  # The user stands here.
    y: int
    nodes: list[Node]
    curves: list[str]  # SVG paths.


def draw(portraits: Sequence[Portrait], links: Mapping[tuple[UUID, UUID], int]) -> LinkMap | None:
    """Takes the most important first. One that is joined to nothing is left out, and with none there is no map."""
    joined = {each for pair in links for each in pair}
    shown = {each.entity.id: each for each in portraits if each.relation or each.entity.id in joined}
    shown = dict(list(shown.items())[:MOST_NODES])
    pairs = sorted((pair for pair in links if set(pair) <= shown.keys()), key=lambda pair: -links[pair])[:MOST_LINES]
    joined = {each for pair in pairs for each in pair}
    order = _neighbours_together([key for key, each in shown.items() if each.relation or key in joined], pairs)
    if not order:
        return None

    rows = math.ceil(len(order) / 2)
    height = (max(rows, 2) + 1) * ROW
    x, y, nodes = WIDTH // 2, height // 2, {}
    for side, keys in ((1, order[:rows]), (-1, order[rows:])):
        for place, key in enumerate(keys):
            down = side * (place - (len(keys) - 1) / 2) * ROW  # Clockwise, so that the two arcs join up.
            out = _RADIUS * math.sqrt(1 - 0.8 * (down / y) ** 2)
            nodes[key] = Node(shown[key], round(x + side * out), round(y + down))
    curves = [_curve(nodes[one], nodes[other], y) for one, other in pairs]
    return LinkMap(WIDTH, height, x, y, list(nodes.values()), curves)


def shortened(name: str) -> str:
    used = 0.0
    for place, character in enumerate(name):
        used += _ems(character)
        if used > _LABEL_EMS - 1 and place < len(name) - 1:
            return f"{name[:place].rstrip()}…"
    return name


def _ems(character: str) -> float:
    if unicodedata.combining(character):
        return 0
    if unicodedata.east_asian_width(character) in "WF" or character in "MWmw@":
        return 1
    return 0.75 if character.isupper() else 0.58


def _neighbours_together(keys: Sequence[UUID], pairs: Sequence[tuple[UUID, UUID]]) -> list[UUID]:
    order: list[UUID] = []

    def visit(key: UUID) -> None:
        if key not in order:
            order.append(key)
            for other in (other for pair in pairs if key in pair for other in pair):
                visit(other)

    for key in keys:
        visit(key)
    return order


def _curve(one: Node, other: Node, middle: int) -> str:
    """A line within an arc bows inwards. One across bows away from the user, so that it isn't taken for a relation."""
    x, y = (one.x + other.x) // 2, (one.y + other.y) // 2
    if one.is_left == other.is_left:
        x += (1 if one.is_left else -1) * min(30 + abs(one.y - other.y) // 2, _RADIUS)
    elif abs(y - middle) < ROW:
        y += 2 * ROW if y > middle else -2 * ROW
    return f"M{one.x} {one.y}Q{x} {y} {other.x} {other.y}"
