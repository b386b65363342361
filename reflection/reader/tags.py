"""Turns the reader's scores for each token into the names, relations and values of a text."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import groupby

import numpy as np
import regex

from memory.ai.encoders.base import Floats
from reflection.reader import labels

# A statement, a name or a value begins and ends only between words, in scripts that have spaces.
WITHIN_WORD = regex.compile(r"(?V1)[[\w'’]--[\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}ー]]{2}")
_WITHIN_NAME = regex.compile(rf"{WITHIN_WORD.pattern}|[\p{{Katakana}}ー]{{2}}")
_ONLY_GRAMMAR = regex.compile(r"(?i)my|our|the|an?|his|her|s?he|they|[我他她它]们?[的家]?|(?:うち|私|僕|俺)の?|\W*")
_EDGE = " \t\n,;:.!?，、；：。！？—–()（）\"'“”‘’「」『』《》*"
# A token can straddle the end of a name, and these then come along.
_STRAYS = regex.compile(
    r"(?<=..)['’]s$|(?<=.)(?:さん|ちゃん|くん)[はがのをとにもへ]?$|(?<=\P{Hiragana})[はがのをとにもへで]$|(?<=.)的$"
    r"|^[はがのをとに](?=\P{Hiragana})|^(?:给|让|跟|和|陪|帮|带)(?=我)|^[在去到](?=\p{Han}{2})"
)
_FURTHEST_TIE = 60
_NEVER_IN_A_NAME = ("は", "を", "跟")
# In log odds. Training shows far more words that are no name, which leaves the reader too shy.
_TOWARDS_NAMES = 1.0
# Words that stand for someone alone make an entity, so more is asked of them.
_SURE, _SURE_ALONE = 0.55, 0.8


@dataclass(frozen=True)
class Tag:
    label: str
    words: str
    start: int
    chance: float
    relation: str = ""

    def distance(self, other: "Tag") -> int:
        return max(self.start - other.start - len(other.words), other.start - self.start - len(self.words))


@dataclass(frozen=True)
class Named:
    """Someone or something that a text mentions: by a name, by `words` such as "my sister", or by both."""

    kind: str
    name: str = ""
    words: str = ""
    relation: str = ""


def find_named(text: str, places: Sequence[tuple[int, int]], scores: Floats) -> tuple[Named, ...]:
    tags = list(_tags(text, places, scores, labels.NAME, labels.NAMES))
    names = [tag for tag in tags if tag.label in labels.ENTITY_KINDS]
    free = [tag for tag in names if tag.label in ("person", "pet")]
    ties: dict[Tag, Tag] = {}
    pairs = [(name, tie) for tie in tags if tie.label == "tied" for name in free]
    for name, tie in sorted(pairs, key=lambda pair: pair[0].distance(pair[1])):
        if name not in ties and tie not in ties.values() and name.distance(tie) <= _FURTHEST_TIE:
            ties[name] = tie
    found = [_related(ties[tag], tag.words) if tag in ties else Named(tag.label, tag.words) for tag in names]
    untied = (tag for tag in tags if tag not in names and tag not in ties.values())
    found += [_related(tag) for tag in untied if tag.chance >= _SURE_ALONE]
    return tuple(dict.fromkeys(found))


def find_values(text: str, places: Sequence[tuple[int, int]], scores: Floats) -> dict[str, str]:
    """Gives the likeliest words for each label."""
    tags = sorted(_tags(text, places, scores, labels.VALUE, labels.VALUES), key=lambda tag: tag.chance)
    return {tag.label: tag.words for tag in tags}


def chances_of(scores: Floats) -> Floats:
    odds = np.exp(scores - scores.max(axis=-1, keepdims=True))
    return np.asarray(odds / odds.sum(axis=-1, keepdims=True))


def _related(tie: Tag, name: str = "") -> Named:
    return Named("pet" if tie.relation in ("dog", "cat", "animal") else "person", name, tie.words, tie.relation)


def _tags(
    text: str, places: Sequence[tuple[int, int]], scores: Floats, part: slice, names: Sequence[str]
) -> Iterator[Tag]:
    """Neighbouring words of one family are one tag, and settle its label together."""
    words = _words(text, places)
    leaning = np.eye(len(names), dtype=np.float32)[0] * (_TOWARDS_NAMES if part == labels.NAME else 0)
    chances = [chances_of(scores[rows, part] - leaning).mean(axis=0) for rows in words]

    def family(place: int) -> str:
        label = names[1 + int(chances[place][1:].argmax())] if chances[place][0] < 0.5 else ""
        if part == labels.NAME and text[places[words[place][0]][0] : places[words[place][-1]][1]] in _NEVER_IN_A_NAME:
            return ""
        return "tied" if label == "alone" else "person" if label in labels.ENTITY_KINDS else label

    for tagged, run in groupby(range(len(words)), key=family):
        members = list(run)
        mean, rows = np.mean([chances[each] for each in members], axis=0), [r for each in members for r in words[each]]
        piece = text[places[rows[0]][0] : places[rows[-1]][1]]
        label, said = names[1 + int(mean[1:].argmax())], _STRAYS.sub("", piece.strip(_EDGE))
        if tagged and 1 - mean[0] >= (_SURE_ALONE if label == "alone" else _SURE) and _says_something(label, said):
            relation = labels.RELATIONS[int(scores[rows, labels.RELATION].mean(axis=0).argmax())]
            start = places[rows[0]][0] + piece.find(said)
            yield Tag(label, said, start, 1 - float(mean[0]), relation)


def _says_something(label: str, words: str) -> bool:
    """One character may be a Japanese name or relation, and is otherwise a stray piece of a word."""
    if label not in labels.NAMES:
        return any(map(str.isalnum, words)) and (len(words) > 1 or label in ("name", "amount", "custom", "household"))
    is_too_short = len(words) < 2 and (words.isascii() or label in ("organisation", "place", "product"))
    return not (is_too_short or _ONLY_GRAMMAR.fullmatch(words))


def _words(text: str, places: Sequence[tuple[int, int]]) -> list[list[int]]:
    words: list[list[int]] = []
    for row, (start, end) in enumerate(places):
        if start == end:
            continue
        if words and _WITHIN_NAME.fullmatch(text, start - 1, start + 1) and text[start] not in "'’.,":
            words[-1].append(row)
        else:
            words.append([row])
    return words
