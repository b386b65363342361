"""Finds where a text repeats a statement, or tells it back in other words."""

import re
from collections.abc import Callable, Collection, Iterable, Iterator, Set
from dataclasses import dataclass
from functools import cached_property

from memory.language.cues import CUES
from memory.language.restatements import verbatim, words
from memory.language.restatements.verbatim import BLANK, Piece, Span
from memory.language.restatements.words import Weight, Words
from memory.language.sentences import SENTENCE_WITHOUT_STOP

# A wording with fewer UTF-8 bytes, such as "I like tea", is too often a part of some other statement.
DISTINCTIVE_BYTES = 16

_CLAUSE = re.compile(r"(?:[^,;:，；：、—|]|[,:](?=[\w/])(?=[!-~]))+")
_LOWER_CASE_WORD = re.compile(r"\b[a-z]+\b")
_BREAKS = "\n.!?。！？｡,;:，；：、—|"


@dataclass(frozen=True)
class Wording:
    text: str

    @cached_property
    def letters(self) -> str:
        return verbatim.letters(self.text)

    @cached_property
    def words(self) -> Words:
        return words.read(self.text)

    @cached_property
    def distinctive(self) -> set[str]:
        return {word for word, weight in self.words.items() if weight > Weight.FRAMING}

    @cached_property
    def clues(self) -> list[str]:
        """Any repeat or retelling has one of these runs of letters. A stem's last letter may not be its word's."""
        parts = (verbatim.letters(word[:-1] if len(word) > 3 else word) for word in self.distinctive)
        return sorted((part for part in parts if part in self.letters), key=len, reverse=True) or [self.letters]

    @property
    def is_long(self) -> bool:
        return len(self.text.encode()) >= DISTINCTIVE_BYTES

    def is_given_away_by(self, text: str, besides: Set[str]) -> bool:
        """`besides` are words that the conversation had another reason to use."""
        found = words.among(text, self.words)
        shared, own = found & self.distinctive, found - besides
        if not (shared and own):
            return False
        weight, most = max(self.words[word] for word in own), max(self.words.values())
        names = words.among(_LOWER_CASE_WORD.sub("", text), self.words) & own
        return (
            weight == Weight.TELLING
            or any(self.words[word] == Weight.NAME for word in names)
            or shared == self.distinctive
            or (weight == most == Weight.PLAIN and bool(CUES["second_person"].search(text.lower())))
            or (weight >= Weight.PLAIN and len(shared) > 1 and len(shared) * 3 >= len(self.distinctive))
        )

    def is_mostly_in(self, text: str) -> bool:
        shared = words.among(text, self.words) & self.distinctive
        return len(shared) > 1 and len(shared) * 2 > len(self.distinctive)

    def is_told_back_by(self, text: str) -> bool:
        return len(self.words) > 1 and len(words.among(text, self.words)) == len(self.words) and self.covers(text)

    def is_part(self, text: str) -> bool:
        """Tells whether the text is a telling part of the wording, such as its house number and not "Good morning"."""
        weights = (self.words[word] for word in words.among(text, self.words))
        return self.covers(text) and (verbatim.letters(text).isdecimal() or max(weights, default=0) > Weight.EVERYDAY)

    def covers(self, text: str) -> bool:
        """Tells whether the text has some of the wording's distinctive words, and no others."""
        said = Wording(text).distinctive
        return bool(said) and said <= self.distinctive


class Statement:
    """Holds each wording that a memory has had. Its finders return spans of the stored text."""

    def __init__(self, texts: Iterable[str]) -> None:
        parts = {part.strip() for text in texts for part in text.split(BLANK)}
        self.wordings = [wording for wording in map(Wording, parts) if wording.letters]

    @property
    def texts(self) -> set[str]:
        return {wording.text for wording in self.wordings}

    def is_all_of(self, text: str) -> bool:
        return verbatim.letters(text) in {wording.letters for wording in self.wordings}

    def overlaps(self, text: str) -> bool:
        """Tells whether the text repeats the statement, or is a part of it."""
        letters = verbatim.letters(text)
        holders = (Piece(wording.text) for wording in self.wordings if letters in wording.letters)
        return bool(self.repeats(text)) or any(any(holder.find(text)) for holder in holders)

    def opens_a_clause_of(self, text: str) -> bool:
        """Words before the statement could make it someone else's, so it must open a clause."""
        piece = Piece(text)
        found = (span for wording in self.wordings if wording.is_long for span in piece.find(wording.text))
        return any(_is_break(piece.text[:start].rstrip(" ")[-1:]) for start, _end in found)

    def repeats(self, text: str, *, however_short: bool = False) -> list[Span]:
        """Without `however_short`, a short wording counts only as a whole clause."""
        letters = verbatim.letters(text)
        present = [wording for wording in self.wordings if wording.letters in letters]
        return [
            piece.placed(span)
            for piece in (verbatim.pieces(text) if present else ())
            for wording in present
            for span in piece.find(wording.text)
            if however_short or wording.is_long or (len(wording.words) > 1 and _is_clause(piece.text, span))
        ]

    def retellings(self, text: str) -> list[Span]:
        """Finds the clauses that say the whole statement and nothing else. This is safe in any conversation."""
        clauses = (clause for sentence in _sentences(text) for clause in sentence)
        return [each.span for each in clauses if any(wording.is_told_back_by(each.text) for wording in self.wordings)]

    def restatements(self, text: str, *, besides: Set[str] = frozenset()) -> list[Span]:
        """Searches a reply in the round where the statement was made. There its words are seldom a coincidence."""
        return self._clauses_where(text, lambda wording, said: wording.is_given_away_by(said, besides))

    def elaborations(self, text: str, *, sparing: Collection[str] = ()) -> list[Span]:
        """Searches the rest of the user's message, which is about other things unless it has most of the words."""
        for quote in sparing:
            text = text.replace(quote, " " * len(quote))
        return self._clauses_where(text, Wording.is_mostly_in)

    def words_in(self, text: str) -> set[str]:
        return {word for wording in self.wordings for word in words.among(text, wording.words)}

    def _clauses_where(self, text: str, tells: Callable[[Wording, str], bool]) -> list[Span]:
        sentences, spans = list(_sentences(text)), []
        for wording in self.wordings:
            telling: list[_Clause] = []
            bare: list[_Clause] = []
            for sentence in sentences:
                clauses = [clause for clause in sentence if words.among(clause.text, wording.words)]
                if clauses and tells(wording, _joined(clauses)):
                    telling += [clause for clause in clauses if tells(wording, clause.text)] or clauses
                bare += [clause for clause in clauses if wording.is_part(clause.text)]
            # The fields of a form or of a tool call tell it between them.
            if telling or tells(wording, _joined(bare)):
                spans += [clause.span for clause in (*telling, *bare)]
        return spans


@dataclass(frozen=True)
class _Clause:
    text: str
    span: Span


def clauses_of(text: str) -> Iterator[str]:
    """Yields each sentence, and each of its clauses."""
    for sentence in _sentences(text):
        yield from {_joined(sentence), *(clause.text for clause in sentence)}


def _sentences(text: str) -> Iterator[list[_Clause]]:
    for piece in verbatim.pieces(text):
        if text.startswith('":', piece.start + len(piece.raw)) and len(words.read(piece.text)) < 2:
            continue  # The name of a field, such as "street".
        for sentence in SENTENCE_WITHOUT_STOP.finditer(piece.text):
            clauses = []
            for found in _CLAUSE.finditer(piece.text, *sentence.span()):
                if said := found[0].strip():
                    start = found.end() - len(found[0].lstrip())
                    clauses.append(_Clause(said, piece.placed((start, start + len(said)))))
            yield clauses


def _joined(clauses: Iterable[_Clause]) -> str:
    return ", ".join(clause.text for clause in clauses)


def _is_clause(text: str, span: Span) -> bool:
    start, end = span
    before, after = text[max(start - 4, 0) : start].rstrip(" ")[-1:], text[end : end + 4].lstrip(" ")[:1]
    return _is_break(before) and (_is_break(after) or _is_break(text[end - 1]))


def _is_break(character: str) -> bool:
    """An empty string, which is the edge of the text, is a break too."""
    return character in _BREAKS
