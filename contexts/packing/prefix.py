"""Loads items in order until one doesn't fit."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple
from uuid import UUID

from django.db.models import TextChoices
from django.utils.translation import gettext_lazy as _

from contexts.packing.blocks import Block, Wrapper


class Reason(TextChoices):
    TOO_LARGE = "too_large", _("Larger than the whole budget")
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

    @property
    def tokens(self) -> int:
        return self.block.tokens


@dataclass(frozen=True)
class Prefix:
    loaded: Sequence[Item]
    left_out: Sequence[tuple[Item, Reason]]


def take_prefix(items: Sequence[Item], *, tokens: int, most_items: int) -> Prefix:
    """`tokens` also pays for the wrapper of each section that gets an item."""
    opened: set[Section] = set()
    spent = 0
    for count, item in enumerate(items):
        spent += item.tokens + (0 if item.section in opened else item.section.wrapper.tokens)
        opened.add(item.section)
        if count >= most_items:
            return Prefix(items[:count], [(rest, Reason.ITEM_LIMIT) for rest in items[count:]])
        if spent > tokens:
            reason = Reason.TOO_LARGE if item.tokens + item.section.wrapper.tokens > tokens else Reason.OVER_BUDGET
            return Prefix(
                items[:count], [(item, reason), *((rest, Reason.AFTER_CUTOFF) for rest in items[count + 1 :])]
            )
    return Prefix(items, [])


def render_sections(items: Sequence[Item]) -> list[Block]:
    grouped: dict[Section, list[Block]] = defaultdict(list)
    for item in items:
        grouped[item.section].append(item.block)
    return [section.wrapper.around(grouped[section]) for section in sorted(grouped, key=lambda found: found.place)]
