"""Turns the training files into what the reader is shown in one pass, and what it should answer."""

import random
import re
import zlib
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from memory.language.detection import language_of
from memory.language.folding import fold_in_place
from reflection.extraction.lexicon import GUARDS
from reflection.reader import inputs
from reflection.reader.labels import KINDS, SORTS
from reflection.training.examples import PURPOSE, Marked, Pair, Plain, Span

HELD_OUT = 16  # One in so many.
_STOPS = ".!。！ "
_JOINT = re.compile("[,;，、；]| and | but ")
# A change in one of these may well end a statement that was filed under another.
_NEIGHBOURING = (
    {"home", "contact", "partner", "family", "pet", "people"},
    {"job", "people", "study", "money", "routine", "contact"},
    {"health", "food", "sport", "routine", "hobby"},
    {"tool", "process", "product", "account", "style", "device", "contact", "people", "money"},
    {"errand", "meeting", "trip", "paperwork", "travel"},
    {"home", "travel", "trip"},
)


@dataclass(frozen=True)
class Lesson:
    source: str | tuple[str, str]
    group: str  # For the report.
    bearing: str = ""
    sorts: tuple[str, ...] = ()  # Any of these is right.
    spans: tuple[Span, ...] | None = None  # None when they aren't known.
    may_split: bool = False  # Its one span may really be several.


def is_held_out(text: str) -> bool:
    return zlib.crc32(text.encode()) % HELD_OUT == 0


def of_pairs(pairs: Sequence[Pair], marked: Sequence[Marked], chance: random.Random) -> Iterator[Lesson]:
    openings = _lead_ins(marked)
    talk = [each.text for each in marked if each.sort in ("chat", "request") and len(each.text.encode()) > 30]
    statements = [pair for pair in pairs if pair.topic != PURPOSE]
    for pair in pairs:
        if pair.topic == PURPOSE:
            yield Lesson(inputs.purpose_input(pair.earlier, pair.later), PURPOSE, pair.bearing)
            continue
        later, draw = pair.later, chance.random()
        if draw < 0.06:
            later = chance.choice(openings[language_of(later, by="presence")]) + later
        elif draw < 0.2:
            later = later.lower().rstrip(_STOPS)
        earlier = pair.earlier.rstrip(_STOPS) if chance.random() < 0.4 else pair.earlier
        yield Lesson(inputs.pair_input(earlier, later), f"pairs {pair.language}", pair.bearing)
        if pair.bearing in ("apart", "same"):
            continue
        # Most of what a change is compared with has nothing to do with it.
        others = [each for each in chance.sample(statements, 30) if _are_unrelated(pair, each)]
        if others and chance.random() < 0.3:
            other = max(others, key=lambda each: _overlap(each.earlier, later))
            yield Lesson(inputs.pair_input(other.earlier, later), "unrelated", "apart")
        if talk and chance.random() < 0.03:
            yield Lesson(inputs.pair_input(earlier, chance.choice(talk)), "unrelated", "apart")
        if chance.random() < 0.25:
            yield Lesson(later, "changes", sorts=("keep",))


def of_marked(marked: Sequence[Marked]) -> Iterator[Lesson]:
    for each in marked:
        source = inputs.sentence_input(each.text, each.before)
        yield Lesson(source, f"sentences {each.language}", sorts=(each.sort,), spans=each.spans)


def of_plain(plain: Sequence[Plain], marked: Sequence[Marked], chance: random.Random) -> Iterator[Lesson]:
    """A plain sentence is one statement. Some get a lead-in, or words before them, which change nothing."""
    openings = _lead_ins(marked)
    befores = [each for each in marked if each.before and each.sort != "leans"]
    for each in plain:
        filler = GUARDS["filler"].match(fold_in_place(each.text))
        text, start = each.text, len(each.text) - len(each.text[filler.end() if filler else 0 :].lstrip())
        if not filler and each.label in (*KINDS, "chat", "request") and chance.random() < 0.12:
            opening = chance.choice(openings[each.language])
            lowered = text if re.match(r"I\b|.[A-Z]", text) else text[0].lower() + text[1:]
            text, start = opening + lowered, len(opening)
        lesson = Lesson(text, f"plain {each.language}", sorts=(each.label,), spans=())
        if each.label not in SORTS:
            may_split = each.label in ("fact", "preference") and bool(_JOINT.search(text, start))
            spans = (Span(start, len(text.rstrip(_STOPS)), each.label),)
            lesson = replace(lesson, sorts=("keep",), spans=spans, may_split=may_split)
        others = [other for other in chance.sample(befores, 8) if other.language == each.language]
        if others and len(text.encode()) > 30 and chance.random() < 0.15:
            lesson = replace(lesson, source=inputs.sentence_input(text, others[0].before))
        yield lesson


def _lead_ins(marked: Sequence[Marked]) -> dict[str, list[str]]:
    found: dict[str, set[str]] = {"en": {"Anyway, "}, "zh": {"对了，"}, "ja": {"ところで、"}}
    for each in marked:
        opening = each.text[: each.spans[0].start] if each.spans else ""
        if each.language in found and re.fullmatch(r"[^?？]{2,32}, |[^?？a-z]{2,7}[，、]", opening):
            found[each.language].add(opening)
    return {language: sorted(openings) for language, openings in found.items()}


def _are_unrelated(one: Pair, other: Pair) -> bool:
    topics = {one.topic, other.topic}
    return one.language == other.language and len(topics) == 2 and not any(topics <= near for near in _NEIGHBOURING)


def _overlap(one: str, other: str) -> float:
    first, second = ({text.encode()[at : at + 5] for at in range(len(text.encode()))} for text in (one, other))
    return len(first & second) / len(first) ** 0.5
