"""Shares one budget among the parts of a turn's context. Pure."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from uuid import UUID
from zoneinfo import ZoneInfo

from contexts.packing.blocks import Block, block, join, wrapper
from contexts.packing.prefix import Item, render_sections, take_prefix
from contexts.recall.bundle import Bundle, Candidate, pack
from contexts.recall.excerpts import Excerpt
from memory.history.blocks import Block as RoundBlock
from memory.markup import escape_text

_CONTEXT = wrapper("context")
_HISTORY = wrapper("history")
# A shorter text, such as "Yes.", occurs inside others by chance.
_SHORTEST_REPEAT = 8


@dataclass(frozen=True)
class Shares:
    block: Block
    standing: Sequence[Item]
    rounds: Sequence[RoundBlock]
    excerpts: Sequence[Excerpt]


def share(
    standing: Sequence[Item],
    rounds: Sequence[RoundBlock],
    candidates: Sequence[Candidate],
    *,
    tokens: int,
    zone: ZoneInfo,
) -> Shares:
    """Signals and the profile get up to a third. History and recall halve the rest, or use what the other leaves."""
    room = tokens - _CONTEXT.tokens
    loaded = take_prefix(standing, tokens=room // 3, most_items=len(standing)).loaded
    front = join(render_sections(loaded))
    room -= front.tokens

    def recall_beside(shown: Sequence[RoundBlock]) -> Bundle:
        history = _history(shown)
        given = {cited.id for item in loaded for cited in item.cited}.union(*(entry.message_ids for entry in shown))
        new = _new(candidates, given, front.text + history.text)
        return pack(list(new), max_tokens=room - history.tokens, zone=zone)

    shown = _newest(rounds, room // 2)
    bundle = recall_beside(shown)
    # The last round is what the user is answering, so it is worth more than half.
    longer = _newest(rounds, room - bundle.block.tokens) or _newest(rounds[-1:], room)
    if len(longer) > len(shown):
        shown, bundle = longer, recall_beside(longer)
    return Shares(_CONTEXT.around([front, _history(shown), bundle.block]), loaded, shown, bundle.excerpts)


def _newest(rounds: Sequence[RoundBlock], tokens: int) -> Sequence[RoundBlock]:
    left = tokens - _HISTORY.tokens
    for place in reversed(range(len(rounds))):
        left -= block(rounds[place].text).tokens
        if left < 0:
            return rounds[place + 1 :]
    return rounds


def _history(rounds: Sequence[RoundBlock]) -> Block:
    return _HISTORY.around(block(entry.text) for entry in rounds)


def _new(candidates: Sequence[Candidate], given_ids: set[UUID], given_text: str) -> Iterator[Candidate]:
    """A memory often has the very words of its message, so repeats are told by text as well as by id."""
    first_with: dict[str, UUID] = {}
    for candidate in candidates:
        excerpt = candidate.excerpt
        words = escape_text(excerpt.text.strip(" \n….。!！"))
        is_repeat = words in given_text or first_with.setdefault(words, excerpt.id) != excerpt.id
        if excerpt.id not in given_ids and not (is_repeat and len(words.encode()) >= _SHORTEST_REPEAT):
            yield candidate
