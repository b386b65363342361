"""Splits English, Chinese and Japanese text into sentences. New code should call `split_sentences`."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

import regex

_ABBREVIATIONS = "mr mrs ms dr prof st vs e.g i.e approx dept jan feb aug sept sep oct nov dec"
QUOTATION = re.compile(r'"[^"\n]{1,600}"|“[^“”\n]{1,600}”|「[^「」\n]{1,600}」|『[^『』\n]{1,600}』')
# A quotation is matched only to be stepped over. A line that goes on in lower case was wrapped, not ended.
_STOP = re.compile(
    rf"(?P<quotation>{QUOTATION.pattern})|[。！？｡]++[)）]*|[!?]++(?![\w=/&])|[!?]++(?=[^\x00-\x7f])"
    r"|(?<!\.)\.++[)']*(?=\s|$)|(?P<wrap>(?<=[a-z,])\r?\n(?=[a-z]))|\n\s*+"
)
_NOT_A_STOP = re.compile(
    rf"(?:(?i:\b(?:{_ABBREVIATIONS.replace('.', '[.]').replace(' ', '|')}))"
    r"|(?<![\w'])(?<![Pp]lan )(?<![Oo]ption )(?<![Ss]eries )(?<![a-z] (?=I))[A-Z]|^\s*\d+)\.$"
)
_GOES_ON = re.compile(r"(?:[ap]\.m|etc|inc|ltd|\.)\. [a-z0-9]", re.IGNORECASE)
_BULLET = re.compile(r"[\s\ufeff]*(?:[-*•]\s+|[・●]|\d{1,2}(?:[.)]\s+|、))?")
_WRAPPED_WIDTH = 60
_GAP = regex.compile(r"(?<=[.!?])(?<!\b(?:Mr|Mrs|Ms|Dr|Prof|St|vs|\p{L}\.\p{L})\.)\s+|(?<=[。！？])\s*|\s*\n\s*")

# Unlike `split_sentences`, the four patterns below cut inside quotations and keep pieces that have no letters.
# A round's summary cuts at these gaps. It quotes tool output, where a stop before lower case seldom ends anything.
GAP_UNLESS_LOWER_CASE = re.compile(r"(?<=[.!?])\s+(?![a-z])|(?<=[。！？])(?![」』”）])|\n+")
# Erasure blanks a sentence and leaves its stop. A mark within an address, a number or a link ends nothing.
SENTENCE_WITHOUT_STOP = re.compile(r"(?:[^\n.!?。！？｡]|[.!?](?=[\w/=])(?=[!-~]))+")
# Thorough search cuts at every stop, as it did when the ranker's weights were fitted.
UP_TO_ANY_STOP = re.compile(r"[^.!?。！？\n]+[.!?。！？]?")


@dataclass(frozen=True)
class Sentence:
    text: str
    start: int

    @property
    def end(self) -> int:
        return self.start + len(self.text)

    def part(self, start: int, end: int | None = None) -> "Sentence":
        piece = self.text[start:end]
        return Sentence(piece.strip(), self.start + start + len(piece) - len(piece.lstrip()))


def split_sentences(text: str) -> list[Sentence]:
    """Each sentence is an exact piece of the text, without its list marker or the space around it."""
    sentences, start = [], 0
    for end in (*_ends(text), len(text)):
        piece = Sentence(text[start:end], start)
        bullet = _BULLET.match(piece.text)
        sentence = piece.part(bullet.end() if bullet else 0)
        if any(map(str.isalpha, sentence.text)):
            sentences.append(sentence)
        start = end
    return sentences


def split_losslessly(text: str) -> list[str]:
    """Drops only white space, so that `join_sentences` can put a shortened memory together again."""
    return [sentence for sentence in _GAP.split(text.strip()) if sentence]


def join_sentences(parts: Iterable[str]) -> str:
    return "".join(part if part.endswith(("。", "！", "？")) else f"{part} " for part in parts).strip()


def _ends(text: str) -> Iterator[int]:
    for stop in _STOP.finditer(text):
        end = stop.end()
        if stop["quotation"]:
            ends = stop[0][-2] in ".!?" and text[end : end + 1].isspace() and text[end + 1 : end + 2].isupper()
        elif stop["wrap"]:
            ends = stop.start() < _WRAPPED_WIDTH or "\n" in text[stop.start() - _WRAPPED_WIDTH : stop.start()]
        else:
            goes_on = _GOES_ON.search(text, max(0, end - 4), end + 2) and not text[end + 1 : end + 2].isupper()
            ends = not goes_on and not _NOT_A_STOP.search(text[max(0, end - 10) : end].rpartition("\n")[2])
        if ends:
            yield end
