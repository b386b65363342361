"""Text is built from blocks whose token counts add up exactly.

`cl100k_base` never joins a line break to a visible character after it. A block starts with such a character and ends
with a line break, so it costs the same wherever it stands, and the whole text is never tokenised.
"""

from collections.abc import Iterable
from dataclasses import dataclass

from memory.core import markup
from memory.core.validators import check_range
from memory.language.tokens import count_tokens

MOST_TOKENS = 1_000_000
_REMEMBERED_COUNTS = 100_000

# Counts are kept by hash, so that no text outlives its erasure here.
_counts: dict[tuple[int, int], int] = {}


@dataclass(frozen=True)
class Block:
    text: str = ""
    tokens: int = 0


@dataclass(frozen=True)
class Wrapper:
    opening: Block
    closing: Block

    @property
    def tokens(self) -> int:
        return self.opening.tokens + self.closing.tokens

    def around(self, blocks: Iterable[Block]) -> Block:
        """Wraps the blocks. If they hold no text, the wrapper is left out too."""
        inner = join(blocks)
        return join([self.opening, inner, self.closing]) if inner.text else inner


def block(markup_text: str) -> Block:
    text = f"{markup_text.lstrip()}\n"
    key = (hash(text), len(text))
    if (tokens := _counts.get(key)) is None:
        if len(_counts) >= _REMEMBERED_COUNTS:
            _counts.clear()
        tokens = _counts[key] = count_tokens(text)
    return Block(text, tokens)


def wrapper(tag: str, /, **attributes: markup.Attribute) -> Wrapper:
    return Wrapper(block(markup.open_tag(tag, **attributes)), block(f"</{tag}>"))


def join(blocks: Iterable[Block]) -> Block:
    parts = list(blocks)
    return Block("".join(part.text for part in parts), sum(part.tokens for part in parts))


def check_budget(field: str, tokens: int) -> int:
    return check_range(field, tokens, 1, MOST_TOKENS)
