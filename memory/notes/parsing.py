"""The Markdown parser runs within a budget.

It takes microseconds for each line and token, so a megabyte of nothing but markup would take it many seconds, and some
nestings make it read lines again and again. Steps are counted, not timed, so a text always reads the same.
"""

from dataclasses import dataclass
from typing import Any

from markdown_it import MarkdownIt
from markdown_it.rules_block import StateBlock
from markdown_it.rules_inline import StateInline
from markdown_it.token import Token

from memory.notes import dialect

MAX_STEPS = 100_000
CHARACTERS_IN_A_STEP = 64
_SKIPPED_LINES_IN_A_STEP = 4


class TooMuchMarkup(Exception):
    pass


@dataclass
class Budget:
    left: int = MAX_STEPS
    line: int = 0

    def spend(self, steps: int = 1) -> None:
        self.left -= steps
        if self.left < 0:
            raise TooMuchMarkup


class Tokens(list[Token]):
    """This list holds what the parser has read so far, which outlasts `TooMuchMarkup`."""

    def __init__(self) -> None:
        self.budget = Budget()

    def append(self, token: Token) -> None:
        self.budget.spend()
        super().append(token)


def new_parser(**options: Any) -> MarkdownIt:
    """The parser's `env` must hold a `budget`."""
    parser = MarkdownIt()
    parser.inline = dialect.CjkInlineParser()
    parser.configure("commonmark", options).enable(["table", "strikethrough"])
    parser.block.ruler.at("table", dialect.read_table, {"alt": ["paragraph", "reference"]})
    parser.block.ruler.before("table", "budget", _count_line, {"alt": ["paragraph", "reference", "blockquote", "list"]})
    parser.inline.ruler.before("text", "budget", _count_mark)
    return parser


def _count_line(state: StateBlock, line: int, end: int, silent: bool) -> bool:
    budget = state.env["budget"]
    skipped, length = abs(line - budget.line), state.eMarks[line] - state.bMarks[line]
    budget.line = line
    budget.spend(1 + skipped // _SKIPPED_LINES_IN_A_STEP + length // CHARACTERS_IN_A_STEP)
    return False


def _count_mark(state: StateInline, silent: bool) -> bool:
    state.env["budget"].spend()
    return False
