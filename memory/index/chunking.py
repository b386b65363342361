"""Cuts long text into pieces of a size that can be embedded, and quoted in a prompt."""

import re
from dataclasses import dataclass

from memory.language.detection import UNSPACED_RUN

PIECE_LENGTH = 1200
# A Chinese or Japanese character takes as many tokens as three letters, in the embedder and in a prompt.
_UNSPACED_WIDTH = 3
# A cut may fall at any of these patterns, and the earlier ones are preferred.
_BREAKS = [re.compile(pattern) for pattern in (r"\n\s*\n", r"\n", r"[.!?]\s|[。！？]", r"\s|[，、；]", r"[,;\"'()<>]")]
_HEADING_OR_FENCE = re.compile(r"^ {0,3}(?:(?P<fence>```|~~~)|#{1,6}[ \t]+(?P<heading>[^\n]+))", re.MULTILINE)
# A section shorter than this joins the next, so that a heading is never a piece on its own.
_SHORTEST_SECTION = 200


@dataclass(frozen=True)
class Piece:
    start: int
    text: str  # Exactly as in the source, from `start`.
    heading: str = ""


def split_text(text: str, *, offset: int = 0, heading: str = "") -> list[Piece]:
    pieces, start = [], 0
    while start < len(text):
        end = _cut(text, start)
        if text[start:end].strip():
            pieces.append(Piece(offset + start, text[start:end], heading))
        start = end
    return pieces


def split_markdown(body: str) -> list[Piece]:
    """Works like `split_text`, but each section starts a piece and lends it its heading."""
    pieces: list[Piece] = []
    start, heading, fence = 0, "", ""
    for found in _HEADING_OR_FENCE.finditer(body):
        if found["fence"]:
            fence = "" if fence == found["fence"] else fence or found["fence"]
        elif not fence:
            if found.start() - start >= _SHORTEST_SECTION:
                pieces += split_text(body[start : found.start()], offset=start, heading=heading)
                start = found.start()
            heading = found["heading"].strip()[:200]
    return pieces + split_text(body[start:], offset=start, heading=heading)


def _cut(text: str, start: int) -> int:
    end = min(start + PIECE_LENGTH, len(text))
    while _width(text[start:end]) > PIECE_LENGTH:
        end -= (end - start) // 8
    if end >= len(text):
        return len(text)
    for pattern in _BREAKS:
        if breaks := list(pattern.finditer(text, (start + end) // 2, end)):
            return breaks[-1].end()
    return end


def _width(text: str) -> int:
    unspaced = 0 if text.isascii() else sum(map(len, UNSPACED_RUN.findall(text)))
    return len(text) + (_UNSPACED_WIDTH - 1) * unspaced
