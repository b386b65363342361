"""Lists the events that a question counts, each once and in date order, with their sum. It does no I/O."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from decimal import Decimal
from zoneinfo import ZoneInfo

from contexts.packing.blocks import Block, Wrapper, join, wrapper
from contexts.recall.excerpts import Excerpt, write
from memory.language.stretches import Stretch
from memory.memories.events import Amount


@dataclass(frozen=True)
class Tally:
    events: Sequence[Excerpt]  # In date order.
    stretch: Stretch | None = None
    gaps: Sequence[str] = ()  # Why there may be more.
    is_aside: bool = False  # These are from just before the days that were asked about.


def pack_tally(tally: Tally, *, max_tokens: int, zone: ZoneInfo) -> tuple[Block, Sequence[Excerpt]]:
    """The latest events stay if not all fit. The count and the sum are of all."""
    lines = [write(event, zone) for event in tally.events]
    left_out, tokens = 0, sum(line.tokens for line in lines)
    while left_out < len(lines) and (tokens > max_tokens or tokens + _wrapper(tally, left_out).tokens > max_tokens):
        tokens, left_out = tokens - lines[left_out].tokens, left_out + 1
    around = _wrapper(tally, left_out)
    table = join([around.opening, *lines[left_out:], around.closing])
    return table if table.tokens <= max_tokens else Block(), tally.events[left_out:]


def _wrapper(tally: Tally, left_out: int) -> Wrapper:
    totals = _totals([event.amount for event in tally.events if event.amount])
    lacking = sum(not event.amount for event in tally.events) if totals else 0
    gaps = [*tally.gaps, *([f"{lacking} with no amount"] if lacking else [])]
    stretch = tally.stretch
    return wrapper(
        "earlier-events" if tally.is_aside else "events",
        since=stretch.first if stretch and stretch.first.year > 1 else None,
        until=stretch.last if stretch else None,
        count=len(tally.events),
        total=" + ".join(map(str, totals)),
        partial="; ".join(gaps),
        not_shown=left_out or None,
    )


def _totals(amounts: Sequence[Amount]) -> list[Amount]:
    """A bare figure is in the unit of the others, if they have only one."""
    units = {amount.unit for amount in amounts} - {""}
    sums: dict[str, Decimal] = defaultdict(Decimal)
    for amount in amounts:
        sums[amount.unit or (min(units) if len(units) == 1 else "")] += amount.value
    return [Amount(value, unit) for unit, value in sums.items()]
