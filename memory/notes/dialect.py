"""Where Daybook's Markdown departs from CommonMark: wiki links in tables, and emphasis in text that has no spaces."""

import re

from markdown_it import MarkdownIt, rules_block
from markdown_it.common.utils import isMdAsciiPunct, isPunctChar, isWhiteSpace
from markdown_it.parser_inline import ParserInline
from markdown_it.rules_block import StateBlock
from markdown_it.rules_inline.state_inline import Scanned, StateInline
from markdown_it.token import Token
from markdown_it.utils import EnvType

WIKI_LINK = re.compile(r"!?\[\[([^\[\]\r\n]{1,1000})\]\]")

_BAR = re.compile(r"(?<!\\)\|")
_HIDDEN_BAR = "\0"  # No stored text has it.
# Han, kana, Hangul and Bopomofo, their punctuation, full-width forms, and the selectors of a character's variant.
_CJK = re.compile(
    "[\u1100-\u11ff\u2e80-\ua4cf\ua960-\ua97f\uac00-\ud7ff\uf900-\ufaff\ufe00-\ufe02\ufe10-\ufe19\ufe30-\ufe6f"
    "\uff00-\uffee\U0001aff0-\U0001b2ff\U00020000-\U0003ffff\U000e0100-\U000e01ef]"
)


def read_table(state: StateBlock, line: int, end: int, silent: bool) -> bool:
    """Reads a table in which the bar of `[[Note|label]]` doesn't end the cell."""
    source, first = state.src, len(state.tokens)
    if "bars_hidden" not in state.env:
        state.env["bars_hidden"] = WIKI_LINK.sub(_hide_bars, source) if "|" in source else source
    state.src = state.env["bars_hidden"]
    try:
        return rules_block.table(state, line, end, silent)
    finally:
        state.src = source
        for token in state.tokens[first:]:
            token.content = token.content.replace(_HIDDEN_BAR, "|")


def _hide_bars(link: re.Match[str]) -> str:
    """Brackets that stand alone in their cells, or in code, are no link."""
    is_link = "`" not in link[1] and not link[1].lstrip().startswith("|")
    return _BAR.sub(_HIDDEN_BAR, link[0]) if is_link else link[0]


class CjkInlineParser(ParserInline):
    def parse(self, src: str, md: MarkdownIt, env: EnvType, tokens: list[Token]) -> list[Token]:
        state = _CjkState(src, md, env, tokens)
        self.tokenize(state)
        for rule in self.ruler2.getRules(""):
            rule(state)
        return state.tokens


class _CjkState(StateInline):
    def scanDelims(self, start: int, canSplitWord: bool) -> Scanned:
        """CommonMark wants a space beside a mark that touches punctuation. A CJK character does as well here."""
        usual = super().scanDelims(start, canSplitWord)
        end = start + usual.length
        if start == 0 or end >= self.posMax:
            return usual
        before, after = self.src[start - 1], self.src[end]
        if isWhiteSpace(ord(before)) or isWhiteSpace(ord(after)) or not _CJK.search(before + after):
            return usual
        return Scanned(canSplitWord or _is_punctuation(before), canSplitWord or _is_punctuation(after), usual.length)


def _is_punctuation(character: str) -> bool:
    return isMdAsciiPunct(ord(character)) or isPunctChar(character)
