"""Where code and headings are in a Markdown text, so that what looks like a tag or a link inside code is left alone."""

import re
from collections import defaultdict, deque
from dataclasses import dataclass
from functools import lru_cache

from markdown_it import MarkdownIt
from markdown_it.token import Token

MASK = "\x01"

_BLOCKS = MarkdownIt("commonmark").disable("inline")
_MAY_HOLD_BLOCK = re.compile(r"```|~~~|    |\t|<")
_TICKS = re.compile(r"`+")
_PARAGRAPH_BREAK = re.compile(r"(\n[ \t\r]*\n)")


@dataclass(frozen=True)
class Heading:
    level: int
    text: str
    lines: range


def lines(text: str) -> list[str]:
    """Split where Markdown splits: `str.splitlines` also breaks at form feeds and the like."""
    return re.findall(r"[^\r\n]*(?:\r\n|\r|\n)|[^\r\n]+", text)


def unix_lines(text: str) -> str:
    return text.replace("\r\n", "\n").replace("\r", "\n")


def headings(text: str) -> list[Heading]:
    tokens = _BLOCKS.parse(text)
    return [
        Heading(int(token.tag[1]), tokens[index + 1].content, _span(token))
        for index, token in enumerate(tokens)
        if token.type == "heading_open" and token.level == 0
    ]


@lru_cache(maxsize=2)
def without_code(text: str) -> str:
    """The text with code and raw HTML masked, character for character, so that positions still hold."""
    if _MAY_HOLD_BLOCK.search(text):
        masked = lines(text)
        for token in _BLOCKS.parse(text):
            if token.type in ("fence", "code_block", "html_block"):
                for number in _span(token):
                    if number < len(masked):
                        masked[number] = mask(masked[number])
        text = "".join(masked)
    return "".join(map(_without_code_spans, _PARAGRAPH_BREAK.split(text))) if "`" in text else text


def mask(text: str) -> str:
    return re.sub(r"[^\r\n]", MASK, text)


def _span(token: Token) -> range:
    return range(*token.map) if token.map else range(0)


def _without_code_spans(paragraph: str) -> str:
    """A run of backticks is closed by the next run of the same length."""
    runs = list(_TICKS.finditer(paragraph))
    waiting: dict[str, deque[re.Match[str]]] = defaultdict(deque)
    for run in runs:
        waiting[run[0]].append(run)
    parts, done = [], 0
    for run in runs:
        later = waiting[run[0]]
        later.popleft()
        if run.start() >= done and later and paragraph[run.start() - 1 : run.start()] != "\\":
            parts += [paragraph[done : run.start()], mask(paragraph[run.start() : later[0].end()])]
            done = later[0].end()
    return "".join(parts) + paragraph[done:]
