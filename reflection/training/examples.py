"""Reads the training files, whose formats README.md gives."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from reflection.reader.inputs import Before
from reflection.reader.labels import BEARINGS, KINDS, SORTS

FOLDER = Path(__file__).parent
PURPOSE = "purpose"
_AS_BEARING = {"fits": "same", "outside": "apart", "spares": "apart"}
_MARKUP = re.compile(r"\[(?P<kind>[a-z]+) (?P<said>[^\[\]]+)\]|\{(?P<subject>[^{}]+)\}")


@dataclass(frozen=True)
class Pair:
    language: str
    topic: str
    block: str  # The statement that opens its block.
    earlier: str
    later: str
    bearing: str


@dataclass(frozen=True)
class Span:
    start: int
    end: int
    kind: str  # Blank for a shared subject.


@dataclass(frozen=True)
class Marked:
    language: str
    sort: str
    text: str
    spans: tuple[Span, ...] = ()
    before: Before | None = None


@dataclass(frozen=True)
class Plain:
    language: str
    label: str
    text: str


def read_pairs() -> Iterator[Pair]:
    topic = block = later = ""
    for language, label, text in _lines("pairs", " | "):
        if label.startswith("@ "):
            topic, block = label[2:], text
            continue
        earlier, later = (text, later) if label == "spares" else (block, text)
        yield Pair(language, topic, block, earlier, later, _one_of(BEARINGS, _AS_BEARING.get(label, label), text))


def read_marked() -> Iterator[Marked]:
    for language, sort, line in _lines("sentences", " | "):
        before, _, marked = line.rpartition(" >> ")
        text, spans, done = "", [], 0
        for found in _MARKUP.finditer(marked):
            text, words, done = text + marked[done : found.start()], found["said"] or found["subject"], found.end()
            spans.append(Span(len(text), len(text) + len(words), _one_of(("", *KINDS), found["kind"] or "", line)))
            text += words
        if bool(spans) != (_one_of(SORTS, sort, line) in ("keep", "leans")):
            raise ValueError(f"The brackets don't suit the sort: {line}")
        context = (
            Before(before[3:], by_assistant=_one_of(("A: ", "U: "), before[:3], line) == "A: ") if before else None
        )
        yield Marked(language, sort, text + marked[done:], tuple(spans), context)


def read_plain() -> Iterator[Plain]:
    return (Plain(*line) for line in _lines("plain", "\t"))


def _lines(folder: str, separator: str) -> Iterator[tuple[str, str, str]]:
    for path in sorted((FOLDER / folder).iterdir()):
        for line in filter(None, path.read_text("utf-8").splitlines()):
            label, _, text = line.partition(separator)
            yield path.stem.partition("-")[0], label, text.strip()


def _one_of(labels: tuple[str, ...], label: str, line: str) -> str:
    if label not in labels:
        raise ValueError(f"Unknown label {label!r}: {line}")
    return label
