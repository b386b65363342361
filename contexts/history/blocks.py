"""Renders a round as one closed XML block, and chooses the newest blocks that fit a budget."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cache, cached_property
from uuid import UUID

from contexts.history.extractive import summarise_round
from memory.conversations.models import Message, Round
from memory.core.markup import Attribute, element, wrap
from memory.language.tokens import count_tokens

CLIPPED_LENGTH = 500
ARGUMENTS_LENGTH = 2000
# No token is longer than this, so a longer text than the budget's worth needn't be counted.
_LONGEST_TOKEN = 128


@dataclass(frozen=True)
class Block:
    round_id: UUID
    index: int
    text: str
    message_ids: tuple[UUID, ...] = ()  # The messages shown verbatim. A summary has none.
    shorten: Callable[[], "Block"] | None = None  # Gives a verbatim round as its summary.

    @cached_property
    def tokens(self) -> int:
        """The count includes the line break after the block. No token spans two blocks, so counts add up exactly."""
        return count_tokens(f"{self.text}\n")

    def fits(self, tokens: int) -> bool:
        return len(self.text) <= tokens * _LONGEST_TOKEN and self.tokens <= tokens


@dataclass(frozen=True)
class Fitted:
    blocks: Sequence[Block]  # Oldest first, to be joined by line breaks.
    shortened: int
    too_long: int

    @property
    def tokens(self) -> int:
        return sum(block.tokens for block in self.blocks)


def verbatim_block(round_: Round, messages: Sequence[Message], data_source: str) -> Block:
    @cache
    def shorten() -> Block:
        return summary_block(round_, round_.summary or summarise_round(messages, round_.entities), data_source)

    text = wrap("memory-round", message_elements(messages), **_attributes(round_, data_source))
    return Block(round_.id, round_.index, text, tuple(message.id for message in messages), shorten)


def summary_block(round_: Round, summary: str, data_source: str) -> Block:
    text = element("memory-round", summary, **_attributes(round_, data_source), summary=True)
    return Block(round_.id, round_.index, text)


def message_elements(messages: Iterable[Message], *, longest: int | None = None) -> Iterator[str]:
    """System text and tool output are always clipped. What was said is clipped only past `longest` characters."""
    for message in messages:
        is_spoken = message.role in (Message.Role.USER, Message.Role.ASSISTANT)
        if message.content or not message.tool_calls:
            yield _clipped(message.role, message.content, longest if is_spoken else CLIPPED_LENGTH, message.speaker)
        for call in message.tool_calls:
            yield _clipped("tool-call", call["arguments"], ARGUMENTS_LENGTH, call["name"])


def newest_that_fit(newest_first: Iterable[Block], max_tokens: int) -> Fitted:
    """Rounds drop from the oldest, but a long one gives way to its summary, and one that can never fit is skipped."""
    kept: list[Block] = []
    left, shortened, too_long = max_tokens, 0, 0
    for whole in newest_first:
        block = whole
        if whole.shorten and not whole.fits(max(left, max_tokens // 2)):
            block = whole.shorten()
        if block.fits(left):
            kept.append(block)
            left -= block.tokens
            shortened += block is not whole
        elif block.fits(max_tokens) or whole.fits(max_tokens):
            break
        else:
            too_long += 1
    return Fitted(kept[::-1], shortened, too_long)


def _attributes(round_: Round, data_source: str) -> dict[str, Attribute]:
    outcome = None if round_.outcome == Round.Outcome.SUCCESS else round_.outcome
    return {"index": round_.index, "data_source": data_source, "at": round_.at, "outcome": outcome}


def _clipped(tag: str, text: str, length: int | None, name: str) -> str:
    if length is None or len(text) <= length:
        return element(tag, text, name=name)
    return element(tag, f"{text[:length]}…", name=name, clipped=True)
