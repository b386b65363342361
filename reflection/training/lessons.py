"""Turns the training files into what the reader is shown in one pass, and what it should answer."""

import math
import random
import re
import zlib
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from memory.language.detection import language_of
from memory.language.folding import fold_in_place
from reflection.extraction.lexicon import GUARDS, says
from reflection.reader import inputs
from reflection.reader.inputs import Before
from reflection.reader.labels import KINDS, SORTS
from reflection.training.examples import PURPOSE, Marked, Pair, Plain, Span

HELD_OUT = 16  # One in so many.
_STOPS = ".!。！ "
_JOINT = re.compile("[,;，、；]| and | but ")
_JOINTS = {
    "en": [" and ", ", and ", ", but ", "; ", ", "],
    "zh": ["，", "，另外", "；"],
    "ja": ["、あと", "、それから"],
}
_PLEASANTRIES = {
    "en": ["Hello.", "Noted.", "Got it.", "Hi! How can I help?", "Sure, done.", "Anything else?", "OK."],
    "zh": ["你好。", "好的。", "记下了。", "有什么可以帮你？"],
    "ja": ["こんにちは。", "承知しました。", "了解です。", "ほかに何かありますか？"],
}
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
    ask: str = ""
    names: tuple[Span, ...] | None = None
    values: tuple[Span, ...] | None = None
    common: tuple[Span, ...] = ()  # Where `names` aren't known, these words are none.


def is_held_out(text: str) -> bool:
    return zlib.crc32(text.encode()) % HELD_OUT == 0


def of_pairs(pairs: Sequence[Pair], marked: Sequence[Marked], chance: random.Random) -> Iterator[Lesson]:
    openings = _lead_ins(marked)
    talk = [each for each in marked if each.sort in ("chat", "request")]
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
        others = [each for each in chance.sample(statements, 60) if _are_unrelated(pair, each)]
        if others and pair.bearing in ("ends", "apart") and chance.random() < 0.03:
            earlier = " ".join(chance.sample([pair.earlier, others[0].earlier], 2))
        yield Lesson(inputs.pair_input(earlier, later), f"pairs {pair.language}", pair.bearing)
        if pair.bearing in ("apart", "same"):
            continue
        # Most of what a change is compared with has nothing to do with it.
        if others and chance.random() < 0.4:
            other = max(others, key=lambda each: _overlap(each.earlier, later))
            yield Lesson(inputs.pair_input(other.earlier, later), "unrelated", "apart")
        idle = [each for each in chance.sample(talk, min(len(talk), 12)) if each.language == pair.language]
        if idle and chance.random() < 0.2:
            said = max(idle, key=lambda each: _overlap(each.text, earlier))
            lead = f"{said.before.text} — " if said.before and chance.random() < 0.3 else ""
            yield Lesson(inputs.pair_input(earlier, lead + said.text), "small talk", "apart")
        if chance.random() < 0.15:
            yield Lesson(later, "changes", sorts=("keep",))


def of_strangers(marked: Sequence[Marked], count: int, chance: random.Random) -> Iterator[Lesson]:
    """Two statements that are drawn at random hardly ever bear on each other, however chatty they are."""
    said = [
        (each.language, each.text[span.start : span.end], each.text)
        for each in marked
        for span in each.spans
        if span.kind in ("fact", "preference", "event", "milestone")
    ]
    for language, earlier, whole in chance.choices(said, k=count):
        others = [each for each in chance.sample(said, 12) if each[0] == language and each[2] != whole]
        if others:
            yield Lesson(inputs.pair_input(earlier, chance.choice(others[0][1:])), "strangers", "apart")


def of_marked(marked: Sequence[Marked], chance: random.Random) -> Iterator[Lesson]:
    befores = _befores(marked)
    for each in marked:
        before = each.before
        if each.sort == "keep" and not before and each.language in befores and chance.random() < 0.25:
            before = chance.choice(befores[each.language])
        source = inputs.sentence_input(each.text, before)
        values = () if each.sort in ("request", "general") else None
        yield Lesson(source, f"sentences {each.language}", sorts=(each.sort,), spans=each.spans, values=values)


def of_plain(plain: Sequence[Plain], marked: Sequence[Marked], chance: random.Random) -> Iterator[Lesson]:
    """A plain sentence is one statement. Some get a lead-in, a second statement, or words before them."""
    openings, befores = _lead_ins(marked), _befores(marked)
    simple = {
        language: [each for each in plain if each.language == language and _is_simple(each)] for language in befores
    }
    for each in plain:
        filler = GUARDS["filler"].match(fold_in_place(each.text))
        text, start = each.text, len(each.text) - len(each.text[filler.end() if filler else 0 :].lstrip())
        other, draw = chance.choice(simple[each.language] or [each]), chance.random()
        first: tuple[Span, ...] = ()
        if not filler and each.label in (*KINDS, "chat", "request") and draw < 0.12:
            opening = chance.choice(openings[each.language])
            text, start = opening + _lowered(text), len(opening)
        elif draw > 0.85 and _is_simple(each) and other != each:
            lead = other.text.rstrip(_STOPS)
            first, opening = (Span(0, len(lead), other.label),), lead + chance.choice(_JOINTS[each.language])
            text, start = opening + _lowered(text), len(opening)
        lesson = Lesson(text, f"plain {each.language}", sorts=(each.label,), spans=())
        if each.label not in SORTS:
            may_split = each.label in ("fact", "preference") and bool(_JOINT.search(text, start))
            spans = (*first, Span(start, len(text.rstrip(_STOPS)), each.label))
            lesson = replace(lesson, sorts=("keep",), spans=spans, may_split=may_split)
        # A short reply to a question that was drawn at random might really answer it.
        if chance.random() < 0.3 and not says("refers_back", text):
            is_safe = (lesson.spans or len(text.encode()) > 30) and chance.random() < 0.6
            stated = Before(other.text, by_assistant=chance.random() < 0.25)
            before = chance.choice(befores[each.language]) if is_safe else stated
            lesson = replace(lesson, source=inputs.sentence_input(text, before))
        yield lesson


def _is_simple(each: Plain) -> bool:
    is_whole = not (_JOINT.search(each.text) or says("refers_back", each.text))
    return each.label in KINDS and each.label != "lesson" and len(each.text.encode()) < 60 and is_whole


def _lowered(text: str) -> str:
    return text if re.match(r"I\b|.[A-Z]", text) else text[0].lower() + text[1:]


def _befores(marked: Sequence[Marked]) -> dict[str, list[Before]]:
    found = {
        language: [Before(text, by_assistant=True) for text in texts] * 12 for language, texts in _PLEASANTRIES.items()
    }
    for each in marked:
        if each.before and each.sort != "leans" and each.language in found:
            found[each.language].append(each.before)
    return found


def _lead_ins(marked: Sequence[Marked]) -> dict[str, list[str]]:
    found: dict[str, set[str]] = {"en": {"Anyway, "}, "zh": {"对了，"}, "ja": {"ところで、"}}
    for each in marked:
        opening = each.text[: each.spans[0].start] if each.spans else ""
        if each.language in found and re.fullmatch(r"[^?？]{2,32}, |[^?？a-z]{2,7}[，、]", opening):
            found[each.language].add(opening)
    return {language: sorted(openings) for language, openings in found.items()}


def _are_unrelated(one: Pair, other: Pair) -> bool:
    topics = {one.topic, other.topic}
    is_near = len(topics) == 1 or "event" in topics or any(topics <= near for near in _NEIGHBOURING)
    return one.language == other.language and not is_near


def _overlap(one: str, other: str) -> float:
    first, second = ({text.encode()[at : at + 5] for at in range(len(text.encode()))} for text in (one, other))
    return len(first & second) / math.sqrt(len(first))
