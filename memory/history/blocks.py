"""A round as one closed XML block, and the newest blocks that fit a budget."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from uuid import UUID

from memory.markup import Attribute, element, wrap
from memory.rounds.models import Message, Round
from memory.tokens import count_tokens

CLIPPED_LENGTH = 500
ARGUMENTS_LENGTH = 2000
# No token is longer than this, so a longer text than the budget's worth needn't be counted.
_LONGEST_TOKEN = 128


@dataclass(frozen=True)
class Block:
    round_id: UUID
    index: int
    text: str
    message_ids: tuple[UUID, ...] = ()  # Those that it shows verbatim: none for a summary.


def verbatim_block(round_: Round, messages: Sequence[Message], data_source: str) -> Block:
    text = wrap("memory-round", message_elements(messages), **_attributes(round_, data_source))
    return Block(round_.id, round_.index, text, tuple(message.id for message in messages))


def summary_block(round_: Round, data_source: str) -> Block:
    text = element("memory-round", round_.summary, **_attributes(round_, data_source), summary=True)
    return Block(round_.id, round_.index, text)


def message_elements(messages: Iterable[Message], *, longest: int | None = None) -> Iterator[str]:
    """System text and tool output are always clipped; what was said only past `longest` characters."""
    for message in messages:
        is_spoken = message.role in (Message.Role.USER, Message.Role.ASSISTANT)
        if message.content or not message.tool_calls:
            yield _clipped(message.role, message.content, longest if is_spoken else CLIPPED_LENGTH, message.speaker)
        for call in message.tool_calls:
            yield _clipped("tool-call", call["arguments"], ARGUMENTS_LENGTH, call["name"])


def newest_that_fit(newest_first: Iterable[Block], max_tokens: int) -> list[Block]:
    """Oldest first, to be joined by line breaks. A token never spans two blocks, so their counts add up exactly."""
    kept: list[Block] = []
    left = max_tokens
    for block in newest_first:
        if len(block.text) > left * _LONGEST_TOKEN:
            break
        left -= count_tokens(f"{block.text}\n" if kept else block.text)
        if left < 0:
            break
        kept.append(block)
    return kept[::-1]


def _attributes(round_: Round, data_source: str) -> dict[str, Attribute]:
    outcome = None if round_.outcome == Round.Outcome.SUCCESS else round_.outcome
    return {"index": round_.index, "data_source": data_source, "at": round_.at, "outcome": outcome}


def _clipped(tag: str, text: str, length: int | None, name: str) -> str:
    if length is None or len(text) <= length:
        return element(tag, text, name=name)
    return element(tag, f"{text[:length]}…", name=name, clipped=True)
