"""Tells an agent what it was not given."""

from collections.abc import Mapping

from contexts.packing.blocks import Block, block, wrapper
from contexts.packing.prefix import Item, Prefix, Reason
from memory.core import markup

_COUNTED_AS = {"note": "notes", "signal": "signals", "profile": "profile", "category": "memories"}
_MOST_NAMED = 10
_LONGEST_TITLE = 100


def count(prefix: Prefix) -> dict[str, int]:
    """Counts the notes, signals, profile lines and memories that the text lacks."""
    counts = dict.fromkeys(_COUNTED_AS.values(), 0)
    for item, reason in prefix.outcomes:
        counts[_COUNTED_AS[item.kind]] += item.lacks + (item.holds if reason else 0)
    return counts


def tally(counts: Mapping[str, int]) -> Block:
    """Writes the counts as one element, or an empty block when nothing is lacking."""
    return block(markup.element("left-out", "", **lacking)) if (lacking := _above_zero(counts)) else Block()


def notice(prefix: Prefix, tokens: int) -> Block:
    """Writes the counts, and the names of what can never fit, as far as `tokens` allow."""
    counts = count(prefix)
    around = wrapper("left-out", **_above_zero(counts))
    skipped = [item for item, reason in prefix.left_out if reason == Reason.TOO_LARGE]
    names, left = [], tokens - around.tokens
    for name in map(_name, skipped[:_MOST_NAMED]):
        if name.tokens <= left:
            names.append(name)
            left -= name.tokens
    written = around.around(names) if names else tally(counts)
    return written if written.tokens <= tokens else Block()


def _name(item: Item) -> Block:
    title = item.title[:_LONGEST_TITLE]
    return block(markup.element("too-large", "", kind=item.kind, title=title, id=str(item.id), tokens=item.tokens))


def _above_zero(counts: Mapping[str, int]) -> dict[str, int]:
    return {name: number for name, number in counts.items() if number}
