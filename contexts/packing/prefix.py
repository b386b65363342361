"""Loads items in order until one doesn't fit. One that never could is skipped."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple
from uuid import UUID

from django.db.models import TextChoices
from django.utils.translation import gettext_lazy as _

from contexts.packing.blocks import Block, Wrapper, join
from memory.memories.doubts import Doubt


class Reason(TextChoices):
    TOO_LARGE = "too_large", _("Skipped: it can never fit")
    OVER_BUDGET = "over_budget", _("Doesn't fit in what is left")
    ITEM_LIMIT = "item_limit", _("Past the limit on items")
    AFTER_CUTOFF = "after_cutoff", _("Below an item that didn't fit")


@dataclass(frozen=True, eq=False)
class Section:
    wrapper: Wrapper
    place: int  # What changes most often comes last, so that a provider's prompt cache keeps the rest.


class Cited(NamedTuple):
    id: UUID
    kind: str
    version: int | None = None


@dataclass(frozen=True)
class Item:
    id: UUID
    kind: str
    title: str
    via: str
    section: Section
    block: Block
    cited: Sequence[Cited]  # The rows that its text comes from, for the receipt.
    source: Any = None  # What it was rendered from.
    holds: int = 1  # How many notes, signals, lines or memories it says,
    lacks: int = 0  # and how many a cap cut off behind them.
    past_cap: bool = False  # It is only listed.
    translated_title: str = ""  # Set where the title is built in.
    doubts: Sequence[Doubt] = ()  # Of a profile line. Its block says them.

    @property
    def label(self) -> str:
        return self.translated_title or self.title

    @property
    def tokens(self) -> int:
        return self.block.tokens


@dataclass(frozen=True)
class Prefix:
    outcomes: Sequence[tuple[Item, Reason | None]]  # Every item, in load order.

    @property
    def loaded(self) -> list[Item]:
        return [item for item, reason in self.outcomes if reason is None]

    @property
    def left_out(self) -> list[tuple[Item, Reason]]:
        return [(item, reason) for item, reason in self.outcomes if reason]


def take_prefix(items: Sequence[Item], *, tokens: int, most_items: int, assured: Sequence[Item] = ()) -> Prefix:
    """`tokens` also pays for the wrapper of each section that gets an item. The `assured` items are paid for first."""
    paid, reserved = {item.id for item in assured}, {item.section for item in assured}
    room = tokens - join(render_sections(assured)).tokens
    opened, left, count, stop = set(reserved), room, len(paid), None
    outcomes: list[tuple[Item, Reason | None]] = []
    for item in items:
        if item.id in paid:
            reason = None
        elif item.past_cap:
            reason = Reason.ITEM_LIMIT
        elif _cost(item, set()) > (tokens if item.section in reserved else room):
            reason = Reason.TOO_LARGE
        elif stop:
            reason = stop
        elif count >= most_items:
            reason = stop = Reason.ITEM_LIMIT
        elif _cost(item, opened) > left:
            reason, stop = Reason.OVER_BUDGET, Reason.AFTER_CUTOFF
        else:
            reason, left, count = None, left - _cost(item, opened), count + 1
            opened.add(item.section)
        outcomes.append((item, reason))
    return Prefix(outcomes)


def that_fit(items: Sequence[Item], tokens: int) -> list[Item]:
    """Takes items in order, passing over each that doesn't fit in what is left."""
    taken: list[Item] = []
    for item in items:
        if not item.past_cap and (cost := _cost(item, {each.section for each in taken})) <= tokens:
            taken.append(item)
            tokens -= cost
    return taken


def _cost(item: Item, opened: set[Section]) -> int:
    return item.tokens + (0 if item.section in opened else item.section.wrapper.tokens)


def render_sections(items: Sequence[Item]) -> list[Block]:
    grouped: dict[Section, list[Block]] = defaultdict(list)
    for item in items:
        grouped[item.section].append(item.block)
    return [section.wrapper.around(grouped[section]) for section in sorted(grouped, key=lambda found: found.place)]
