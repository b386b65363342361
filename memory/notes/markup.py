"""This module finds the prose and headings of Markdown, so that what only looks like a tag or a link is left alone."""

import re
from bisect import bisect_left
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from functools import lru_cache
from itertools import accumulate
from typing import NamedTuple

from markdown_it import rules_inline
from markdown_it.rules_block import StateBlock
from markdown_it.rules_inline import StateInline
from markdown_it.token import Token

from memory.notes.dialect import WIKI_LINK
from memory.notes.parsing import Budget, Tokens, TooMuchMarkup, new_parser

MASK = "\x01"

_LITERAL_BLOCKS = ("fence", "code_block", "html_block", "math_or_comment")
_MAY_HIDE = re.compile(r"[`<$\t]|~~~|%%|    |\][(:\]]")
_MAY_MATTER = re.compile(r"#|\[\[|\]\(")
_QUOTE_MARKS = re.compile(r"^[ \t]*+>[ \t>]*", re.M)
_OPENER = re.compile(r"[\\`<$]|%%|\]\(|\[\[")
_RULES = {"\\": rules_inline.escape, "`": rules_inline.backtick, "<": rules_inline.html_inline}
# What the parser has no rule for: Obsidian's math and comments, and the inside of HTML's code elements.
_LITERAL = re.compile(
    r"\$\$.+?\$\$|\$(?=\S)(?:[^$`\\\n]|\\.)++(?<=\S)\$(?!\d)|%%.*?%%"
    r"|<(code|kbd|samp|pre|style|script)\b[^<>]*+>(?:[^<]++|<(?!/?(?:code|kbd|samp|pre|style|script)\b))*+</\1>",
    re.S | re.I,
)
_ADDRESS = re.compile(rf"{WIKI_LINK.pattern}|\]\((?:[^()]++|\([^()]*+\))*+\)")


@dataclass(frozen=True)
class Heading:
    level: int
    text: str
    lines: range
    is_nested: bool  # In a list or a quote, where it starts no section.


class _Span(NamedTuple):
    start: int
    end: int
    is_address: bool = False  # Of a link. Any other is code, HTML, math or a comment.


def lines(text: str) -> list[str]:
    """Splits where Markdown splits: `str.splitlines` also breaks at form feeds and the like."""
    return re.findall(r"[^\r\n]*+(?:\r\n|\r|\n)|[^\r\n]+", text)


def unix_lines(text: str) -> str:
    return text.replace("\r\n", "\n").replace("\r", "\n")


def headings(text: str) -> list[Heading]:
    """Raises `TooMuchMarkup` where it can't know them all."""
    tokens = Tokens()
    _read_blocks(text, tokens)
    return [
        Heading(int(token.tag[1]), tokens[index + 1].content, _lines_of(token), is_nested=token.level > 0)
        for index, token in enumerate(tokens)
        if token.type == "heading_open"
    ]


def without_code(text: str) -> str:
    """Masks code, HTML, math and comments, character for character, so that positions still hold."""
    return _masked(text, (span for span in _spans(text) if not span.is_address))


def prose(text: str) -> str:
    """Masks what `without_code` does, and the addresses of links too."""
    return _masked(text, _spans(text))


def _masked(text: str, spans: Iterable[_Span]) -> str:
    parts, done = [], 0
    for start, end, _is_address in spans:
        hidden = len(text[start:end].rstrip("\r\n"))
        parts += [text[done:start], MASK * hidden]
        done = start + hidden
    return "".join(parts) + text[done:]


@lru_cache(maxsize=2)
def _spans(text: str) -> list[_Span]:
    """Returns spans in order. Text past the budget is read as one paragraph, and past a second one as plain words."""
    if not _MAY_HIDE.search(text):
        return []
    tokens = Tokens()
    with suppress(TooMuchMarkup):
        _read_blocks(text, tokens)
    starts = [0, *accumulate(map(len, lines(text)))]
    spans, done, budget = [], 0, Budget()
    for token in tokens:
        # A table's row is read once, at its first cell.
        if token.nesting or not token.map or starts[token.map[0]] < done:
            continue
        start, done = starts[token.map[0]], starts[min(token.map[1], len(starts) - 1)]
        if token.type in _LITERAL_BLOCKS:
            spans.append(_Span(start, done))
        elif token.type == "definition" and not token.meta["label"].startswith("^"):  # That is a footnote.
            spans.append(_Span(start, done, is_address=True))
        else:
            spans += _inline_spans(text[start:done], start, budget)
    return [*spans, *_inline_spans(text[done:], done, budget)]


def _inline_spans(source: str, offset: int, budget: Budget) -> Iterator[_Span]:
    """Inline tokens have no positions, so the parser's rules are asked where each one ends."""
    if budget.left < 0 or not _MAY_MATTER.search(source):
        return
    source = _QUOTE_MARKS.sub(lambda marks: " " * len(marks[0]), source)
    state = StateInline(source, _PARSER, {}, [])
    with suppress(TooMuchMarkup):
        while opener := _OPENER.search(source, state.pos):
            budget.spend()
            start = state.pos = opener.start()
            if found := _LITERAL.match(source, start) or _ADDRESS.match(source, start):
                state.pos = found.end()
                yield _Span(offset + start, offset + state.pos, is_address=found.re is _ADDRESS)
            elif not (opener[0] in _RULES and _RULES[opener[0]](state, True)):
                state.pos += 1
            elif opener[0] != "\\":
                yield _Span(offset + start, offset + state.pos)


def _read_blocks(text: str, tokens: Tokens) -> None:
    _PARSER.block.parse(unix_lines(text), _PARSER, {"budget": tokens.budget}, tokens)


def _lines_of(token: Token) -> range:
    return range(*token.map) if token.map else range(0)


def _read_math_or_comment(state: StateBlock, line: int, end: int, silent: bool) -> bool:
    """Reads from a line that starts with $$ or %% to the later line that closes it."""
    start = state.bMarks[line] + state.tShift[line]
    mark = state.src[start : start + 2]
    if mark not in ("$$", "%%") or state.is_code_block(line):
        return False
    last = bisect_left(state.eMarks, state.src.find(mark, start + 2))
    # In a paragraph, the mark may close what an earlier line opened.
    if not line < last < end or (silent and state.src.count(mark, state.bMarks[state.line], start) % 2):
        return False
    if not silent:
        state.line = last + 1
        state.push("math_or_comment", "", 0).map = [line, state.line]
    return True


_PARSER = new_parser(inline_definitions=True)
_PARSER.block.ruler.before("fence", "math_or_comment", _read_math_or_comment, {"alt": ["paragraph"]})
