"""Cuts lines of prose into sentences and clauses, each tied to the words that say what its numbers are."""

import re
from collections.abc import Sequence

from contexts.history import wording
from contexts.history.selection import Kind, Piece
from memory.language.sentences import GAP_UNLESS_LOWER_CASE
from memory.language.tokens import count_tokens

# A longer sentence may be cut short at a clause.
SENTENCE_TOKENS = 40
PLAIN_SENTENCE_TOKENS = 58
# A longer sentence is no heading, and a longer item of a list is no mere name.
HEADING_TOKENS = 30
NAME_TOKENS = 14

_MARKER = re.compile(
    r"\s*+(?:(?P<heading>#{1,6} )|(?P<item>[-*•+] |[・●■①-⑳]|\d{1,2}(?:[.)] |[、）]|\.(?=[^ -~])))|> )?"
)
_FIGURE = re.compile(
    r"(?<![A-Za-z_\d])\d|\w ?[<>!]?= ?[\w'\"]|[一二两三四五六七八九十][成割倍万千百亿]"
    r"|(?i:\b(?:two|three|four|five|six|seven|eight|nine|ten|twelve|half|twice|doubled|hundred|thousand|million)\b)"
)
# A colon ends no clause here, because it stands between a label and its value.
_CLAUSE_END = re.compile(r"(?<=[,;] )|(?<=[，、；])")
# Where there is no punctuation, a cut comes after a number if it can, and never inside one.
_STRETCH = re.compile(r".{1,60}$|.{1,60}\d[^\s\d]{0,2} |.{1,60} |.{1,30}[\d.,%]{0,30}")
_ABBREVIATION = re.compile(r"\b(?:[A-Z][a-z]{0,3}|vs|approx)\.$")
_WIDE_STOPS = ("。", "！", "？", "：")
# Markdown headings have the levels 1 to 6. Other lines come below them, by their indentation.
_LINE_LEVEL = 7


class ProseReader:
    """Reads the lines of one side of a round, in order, and remembers the headings that they stand under."""

    def __init__(self, entities: Sequence[str], *, is_answer: bool) -> None:
        self._entities = [entity.casefold() for entity in entities]
        self._is_answer = is_answer
        self._headings: list[tuple[int, Piece]] = []  # Each with its level. A higher level is further in.
        self._last: Piece | None = None
        self._in_list = False

    @property
    def heading(self) -> Piece | None:
        return self._headings[-1][1] if self._headings else None

    def read(self, line: str) -> list[Piece]:
        marker = _MARKER.match(line)
        assert marker
        is_item, text = bool(marker["item"]), " ".join(line[marker.end() :].split())
        # In a list or after a label, "OK" and "Great" are values.
        is_value = is_item or bool(self._last and self._last.text.endswith((":", "：")))
        if not (sentences := [text] if is_value and text.isalpha() else self._sentences(text)):
            return []
        is_title = not _FIGURE.search(text[-3:]) and text[-1].isalnum() and count_tokens(text) <= NAME_TOKENS
        is_heading = bool(marker["heading"]) or text.endswith((":", "：", "】")) or is_title
        indent = len(line) - len(line.lstrip())
        level = len(marker["heading"]) - 1 if marker["heading"] else _LINE_LEVEL + indent + is_item
        if is_item or is_heading or self._in_list:
            self._headings = [(above, piece) for above, piece in self._headings if above < level]
        pieces = self._pieces(sentences, is_item=is_item)
        pieces[0].glue = "\n"
        label = pieces[0] if is_item else pieces[-1]
        if is_item or (is_heading and label.tokens <= HEADING_TOKENS):
            self._headings.append((level, label))
        self._in_list = is_item
        return pieces

    def end_block(self) -> None:
        """A table or a query uses up the caption before it."""
        self._headings = [(level, piece) for level, piece in self._headings if level < _LINE_LEVEL]
        self._last, self._in_list = None, False

    def _sentences(self, text: str) -> list[str]:
        sentences = (wording.without_courtesies(sentence) for sentence in GAP_UNLESS_LOWER_CASE.split(text))
        return [sentence for sentence in sentences if sentence and not self._only_offers(sentence)]

    def _only_offers(self, sentence: str) -> bool:
        if not self._is_answer or not wording.is_offer(sentence) or _FIGURE.search(sentence):
            return False
        folded = sentence.casefold()
        return not any(entity in folded for entity in self._entities)

    def _pieces(self, sentences: Sequence[str], *, is_item: bool) -> list[Piece]:
        pieces: list[Piece] = []
        for sentence in sentences:
            clauses = _clauses(sentence)
            first = clauses[0]
            first.needs = pieces[0] if is_item and pieces else self.heading
            if last := self._last:
                leans = wording.REFERENCE.match(sentence) and first.kind is Kind.FIGURE
                has_no_label = not is_item and not any(map(str.isalpha, sentence[:-2]))
                if leans or has_no_label or (pieces and _ABBREVIATION.search(last.text[-8:])):
                    first.needs = last
                first.glue = "" if last.text.endswith(_WIDE_STOPS) else " "
            if is_item and not pieces and (first.kind is Kind.FIGURE or first.tokens <= NAME_TOKENS):
                first.kind = Kind.ROW
            pieces += clauses
            self._last = clauses[-1]
        return pieces


def _clauses(sentence: str) -> list[Piece]:
    """Each clause needs the one before, so a sentence loses only its end, or an opening far from any number."""
    texts = [sentence]
    if count_tokens(sentence) > (SENTENCE_TOKENS if _FIGURE.search(sentence) else PLAIN_SENTENCE_TOKENS):
        texts = [part for clause in filter(None, _CLAUSE_END.split(sentence)) for part in _stretches(clause)]
    pieces: list[Piece] = []
    glue, wordy = " ", 0
    for text in texts:
        piece = Piece(text.strip(), Kind.FIGURE if _FIGURE.search(text) else Kind.PROSE, glue=glue)
        wordy = 0 if piece.kind is Kind.FIGURE else wordy + piece.tokens
        if wordy > SENTENCE_TOKENS:
            wordy = piece.tokens
        elif pieces:
            piece.needs = pieces[-1]
        pieces.append(piece)
        glue = " " if text.endswith(" ") else ""
    return pieces


def _stretches(clause: str) -> list[str]:
    return [clause] if count_tokens(clause) <= SENTENCE_TOKENS else _STRETCH.findall(clause)
