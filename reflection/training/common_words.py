"""Finds the words of a sentence that are surely no name, so that every sentence can teach the reader that.

Without these it takes any unusual noun for a name. Chinese and Japanese need the dictionaries of jieba and fugashi.
"""

import re
from collections.abc import Iterable, Iterator
from dataclasses import replace
from functools import cache

import fugashi
from jieba import posseg

from memory.language.detection import language_of
from reflection.training import examples
from reflection.training.examples import Span
from reflection.training.lessons import Lesson

_LATIN = re.compile(r"[A-Za-z][\w'’]*")
_PROPER_IN_CHINESE = ("nr", "ns", "nt", "nz", "j", "x", "eng", "ng")
_MARKED_WEIGHT = 5


def marked(lessons: Iterable[Lesson]) -> Iterator[Lesson]:
    for lesson in lessons:
        text = lesson.source if isinstance(lesson.source, str) else lesson.source[0]
        yield lesson if lesson.bearing else replace(lesson, common=_common(text))


@cache
def _common(text: str) -> tuple[Span, ...]:
    """What stands beside a name may belong to it, as a title does."""
    words = list(_words(text))
    doubtful = [not is_common or text[span.start : span.end].lower() in _in_marks() for span, is_common in words]
    is_spaced = language_of(text, by="presence") == "en"
    return tuple(
        span
        for place, (span, _is_common) in enumerate(words)
        if not doubtful[place] and (is_spaced or not place or words[place - 1][1])
    )


def _words(text: str) -> Iterator[tuple[Span, bool]]:
    language, done = language_of(text, by="presence"), 0
    if language == "zh":
        found = [(each.word, not each.flag.startswith(_PROPER_IN_CHINESE)) for each in posseg.cut(text)]
    elif language == "ja":
        found = [(each.surface, not each.is_unk and each.feature.pos2 != "固有名詞") for each in _japanese()(text)]
    else:
        # Someone who writes no capitals at all may write a name without one.
        words = _LATIN.findall(text) if text != text.lower() else []
        found = [
            (word, word.islower() or (not place and word.lower() in _in_lower_case()))
            for place, word in enumerate(words)
        ]
    for word, is_common in found:
        done = text.index(word, done) + len(word)
        yield Span(done - len(word), done, ""), is_common


@cache
def _in_marks() -> frozenset[str]:
    """These are the words that names/ often has inside a mark, such as those for relations."""
    balance: dict[str, int] = {}
    for each in examples.read_tagged():
        for span, _is_common in _words(each.text):
            word = each.text[span.start : span.end].lower()
            is_marked = any(name.start < span.end and span.start < name.end for name in each.names)
            balance[word] = balance.get(word, 0) + (_MARKED_WEIGHT if is_marked else -1)
    return frozenset(word for word, count in balance.items() if count > 0)


@cache
def _in_lower_case() -> frozenset[str]:
    texts = (each.later for each in examples.read_pairs() if each.later != each.later.lower())
    return frozenset(word for text in texts for word in _LATIN.findall(text) if word.islower())


@cache
def _japanese() -> fugashi.Tagger:
    return fugashi.Tagger()
