"""Reads the training files, whose formats README.md gives."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from reflection.episodes import roles
from reflection.reader.inputs import Before
from reflection.reader.labels import ASKS, BEARINGS, ENTITY_KINDS, KINDS, RELATIONS, SORTS, VALUES

FOLDER = Path(__file__).parent
PURPOSE = "purpose"
_AS_BEARING = {"fits": "same", "outside": "apart", "spares": "apart"}
_PARTS = tuple(part for parts in roles.LABELS.values() for part in parts)
_MARKUP = re.compile(r"\[(?P<kind>[a-z]+) (?P<said>[^\[\]]+)\]|\{(?P<subject>[^{}]+)\}")
_NAME_MARK = re.compile(r"\{([=~]?[a-z]+) |<([a-z]+) |[}>]")
_VALUE_MARK = re.compile("<([^<>]+)>")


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


@dataclass(frozen=True)
class Tagged:
    """The kind of a relation's span is "tied sister" or "alone sister"."""

    language: str
    text: str
    names: tuple[Span, ...]
    values: tuple[Span, ...]


@dataclass(frozen=True)
class FieldCase:
    name: str
    description: str
    examples: tuple[str, ...]
    text: str
    values: tuple[Span, ...]


@dataclass(frozen=True)
class Asked:
    language: str
    ask: str
    question: str
    said: tuple[str, ...]  # All the lines of its block.
    helping: tuple[str, ...]


def read_pairs() -> Iterator[Pair]:
    topic = block = later = ""
    for language, label, text in read_lines("pairs", " | "):
        if label.startswith("@ "):
            topic, block = label[2:], text
            continue
        earlier, later = (text, later) if label == "spares" else (block, text)
        yield Pair(language, topic, block, earlier, later, _one_of(BEARINGS, _AS_BEARING.get(label, label), text))


def read_marked() -> Iterator[Marked]:
    for language, sort, line in read_lines("sentences", " | "):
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
    return (Plain(*line) for line in read_lines("plain", "\t"))


def read_tagged() -> Iterator[Tagged]:
    for language, line, _rest in read_lines("names", "\n"):
        text, done = "", 0
        opened: list[tuple[int, str]] = []
        spans: dict[str, list[Span]] = {"}": [], ">": []}
        for mark in _NAME_MARK.finditer(line):
            text, done = text + line[done : mark.start()], mark.end()
            if mark[0] in spans:
                start, kind = opened.pop()
                spans[mark[0]].append(Span(start, len(text), kind))
            else:
                opened.append((len(text), _name_kind(mark[1], line) if mark[1] else _one_of(VALUES, mark[2], line)))
        if opened:
            raise ValueError(f"A mark is left open: {line}")
        yield Tagged(language, text + line[done:], tuple(spans["}"]), tuple(spans[">"]))


def read_fields() -> Iterator[FieldCase]:
    name = description = examples = ""
    for _language, line, _rest in read_lines("fields", "\n"):
        if line.startswith("@ "):
            name, description, examples = (part.strip() for part in f"{line[2:]}|".split("|")[:3])
            continue
        value = _VALUE_MARK.search(line)
        spans = (Span(value.start(), value.end() - 2, "custom"),) if value else ()
        listed = tuple(filter(None, re.split("[,，、] ?", examples)))
        yield FieldCase(name, description, listed, _VALUE_MARK.sub(r"\1", line), spans)


def read_asks() -> Iterator[Plain]:
    for language, ask, text in read_lines("asks", " | "):
        yield Plain(language, _one_of(ASKS, ask, text), text)
    yield from (Plain(each.language, each.ask, each.question) for each in read_asked())


def read_parts() -> Iterator[Plain]:
    for language, part, text in read_lines("episodes", " | "):
        yield Plain(language, _one_of(_PARTS, part, text), text)


def read_replies() -> Iterator[Plain]:
    """Reads the assistant's lines in answers/, each of which is worth asking about later."""
    for language, _number, text in read_lines("answers", " | "):
        if text.startswith("A: "):
            yield Plain(language, "outcome", text.removeprefix("A: "))


def read_asked() -> Iterator[Asked]:
    said: dict[str, str] = {}
    for language, label, text in read_lines("answers", " | "):
        if label.startswith("@"):
            said = {}
        elif label.isdigit():
            said[label] = text
        else:
            question, _, numbers = text.rpartition("|")
            helping = tuple(said[number] for number in re.findall(r"\d+", numbers))
            yield Asked(language, _one_of(ASKS, label[2:], text), question.strip(), tuple(said.values()), helping)


def _name_kind(mark: str, line: str) -> str:
    if mark[0] in "=~":
        return f"{'tied' if mark[0] == '=' else 'alone'} {_one_of(RELATIONS, mark[1:], line)}"
    return _one_of(ENTITY_KINDS, "organisation" if mark == "org" else mark, line)


def read_lines(folder: str, separator: str) -> Iterator[tuple[str, str, str]]:
    for path in sorted((FOLDER / folder).iterdir()):
        for line in filter(None, path.read_text("utf-8").splitlines()):
            label, _, text = line.partition(separator)
            yield path.stem.partition("-")[0], label, text.strip()


def _one_of(labels: tuple[str, ...], label: str, line: str) -> str:
    if label not in labels:
        raise ValueError(f"Unknown label {label!r}: {line}")
    return label
