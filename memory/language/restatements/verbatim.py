"""Finds a wording in text whatever its letter case, width, accents, punctuation, spacing and JSON escapes."""

import json
import re
import unicodedata
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

from memory.language.detection import UNSPACED_RUN

BLANK = "[erased]"
Span = tuple[int, int]

_CODE_UNIT = r"\\{1,8}u"
_ESCAPE = re.compile(rf"{_CODE_UNIT}(?i:d[89ab]\w\w{_CODE_UNIT}d[c-f]\w\w|[0-9a-f]{{4}})|\\{{1,8}}[nrt\"/]", re.ASCII)
_JSON_VALUE = re.compile(r'"((?:[^"\\]++|\\.)*+)"|(-?\d[\d.eE+-]*)')
# Marks that change what is said: 1.5 isn't 15, and C++ isn't C#.
_TELLING_MARK = re.compile(r"(?<=\d)\.(?=\d\d?(?!\d))|(?<=[a-zA-Z])[+#]+(?![\w+#])")
_DECIMAL_POINT = re.compile(r"(?<=\d)\.\d|(?<=\d\.)\d")
_STOPS = ".!?。！？｡"


class _Letters(dict[int, str]):
    """A table for `str.translate`, filled as characters are met."""

    def __missing__(self, code: int) -> str:
        parts = unicodedata.normalize("NFKD", chr(code)).casefold()
        # A kana's voicing mark is part of its letter, and an accent isn't.
        self[code] = "".join(part for part in parts if part.isalnum() or part in "\u3099\u309a")
        return self[code]


_LETTERS = _Letters()


def letters(text: str) -> str:
    """Two texts with the same letters are the same wording."""
    return _unescape(text).replace(BLANK, "\0").translate(_LETTERS)


@dataclass(frozen=True)
class Piece:
    """A piece is the prose within a stored text: all of it, or one value of its JSON."""

    raw: str
    start: int = 0
    is_number: bool = False

    @cached_property
    def text(self) -> str:
        return _unescape(self.raw).replace(BLANK, "\n" * len(BLANK))

    def placed(self, span: Span) -> Span:
        """Turns a span of `text` into a span of the stored text."""
        start, end = (0, len(self.raw)) if self.is_number else (self._offsets[span[0]], self._offsets[span[1]])
        return self.start + start, self.start + end

    def find(self, wording: str) -> Iterator[Span]:
        """Yields the wording's spans in `text`, each with the full stop after it if the wording has one."""
        wanted, text = letters(wording), self.text
        found = self._letters.find(wanted) if wanted else -1
        while found >= 0:
            start, end = self._origins[found], self._origins[found + len(wanted) - 1] + 1
            if not (_splits_a_word(text, start) or _splits_a_word(text, end)):
                while end < len(text) and text[end] in "+#":
                    end += 1
                if _marks(text[start:end]) == _marks(wording):
                    yield self._with_ends_of(wording, start, end)
            found = self._letters.find(wanted, found + 1)

    def _with_ends_of(self, wording: str, start: int, end: int) -> Span:
        if (exact := self.text.find(wording, max(end - len(wording), 0), start + len(wording))) >= 0:
            return exact, exact + len(wording)
        return start, end + (wording[-1] in _STOPS and self.text.startswith(tuple(_STOPS), end))

    @cached_property
    def _letters(self) -> str:
        return self.text.translate(_LETTERS)

    @cached_property
    def _origins(self) -> list[int]:
        return [place for place, character in enumerate(self.text) for _letter in _LETTERS[ord(character)]]

    @cached_property
    def _offsets(self) -> list[int]:
        offsets: list[int] = []
        place = 0
        for escape in _ESCAPE.finditer(self.raw):
            offsets += range(place, escape.start() + 1)
            place = escape.end()
        return [*offsets, *range(place, len(self.raw) + 1)]


def pieces(text: str) -> list[Piece]:
    if not _is_json(text):
        return [Piece(text)]
    values = _JSON_VALUE.finditer(text)
    return [
        Piece(value[1], value.start(1)) if value[2] is None else Piece(value[2], value.start(), True)
        for value in values
    ]


def merged(spans: Iterable[Span]) -> list[Span]:
    apart: list[Span] = []
    for start, end in sorted(spans):
        if apart and start <= apart[-1][1]:
            apart[-1] = apart[-1][0], max(end, apart[-1][1])
        else:
            apart.append((start, end))
    return apart


def without(text: str, spans: Sequence[Span]) -> str:
    """Blanks the spans, in such a way that JSON stays valid."""
    numbers = {piece.start for piece in pieces(text) if piece.is_number} if spans else set()
    kept, place = [], 0
    for start, end in merged(spans):
        kept += [text[place:start], json.dumps(BLANK) if start in numbers else BLANK]
        place = end
    return "".join([*kept, text[place:]])


def _is_json(text: str) -> bool:
    try:
        return isinstance(json.loads(text), dict | list)
    except (ValueError, RecursionError):
        return False


def _unescape(text: str) -> str:
    return _ESCAPE.sub(_character, text)


def _character(escape: re.Match[str]) -> str:
    """An escape always gives one character, which the offsets of `Piece` rely on."""
    code = escape[0].replace("\\", "")
    try:
        return str(json.loads('"\\' + code.replace("u", "\\u").removeprefix("\\") + '"'))[0]
    except ValueError:
        return " "


def _splits_a_word(text: str, place: int) -> bool:
    if _DECIMAL_POINT.match(text, place):
        return True
    pair = unicodedata.normalize("NFKC", text[max(place - 1, 0) : place + 1])
    return 0 < place < len(text) and pair.isalnum() and not UNSPACED_RUN.search(pair)


def _marks(text: str) -> list[str]:
    return _TELLING_MARK.findall(unicodedata.normalize("NFKC", text))
