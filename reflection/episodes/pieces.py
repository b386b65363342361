"""Cuts messages into the short pieces that an episode may quote."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

from memory.conversations.entities import find_identifiers
from memory.conversations.models import Message
from memory.language.cues import CUES
from memory.language.masking import holds_secret
from memory.language.restatements.verbatim import BLANK
from memory.language.sentences import Sentence, split_sentences
from memory.language.tokens import count_tokens
from reflection.episodes import roles

CHARACTERS_READ = 8000
SENTENCE_TOKENS = 42
ITEM_TOKENS = 24
# Only so many lines of a block of code are a command, and not a listing.
COMMAND_LINES = 2
_LONGEST_SENTENCE = 600

_BLOCK = re.compile(r"(```|~~~)[^\n]*+\n?(?P<code>.*?)(?:\1|\Z)", re.DOTALL)
_LINE = re.compile(r"[^\n]+")
_ITEM = re.compile(r"^ ?(?:[-*•+] |[・●]|\d{1,2}(?:[.)] |[、）]|\.(?=[^ -~])))\s*+(?P<text>.+)", re.MULTILINE)
_GLOSS = re.compile(r" [-–—] |—|: |：")
_CLAUSE_END = re.compile(r"[,;] |[，、；]| [-–—] |—")
_SET_OFF = re.compile(r"[*`_]\w")


@dataclass(frozen=True, eq=False)
class Piece:
    message: Message
    start: int
    text: str  # Exactly as in the message.
    whole: str  # The sentence that it opens.
    is_item: bool = False  # It is an entry of a list, or a command.
    is_bare: bool = False  # It is an identifier and nothing else.

    @cached_property
    def chances(self) -> dict[str, float]:
        return roles.chances(self.message.role, self.whole[:_LONGEST_SENTENCE])

    @cached_property
    def identifiers(self) -> list[str]:
        return [self.text] if self.is_bare else find_identifiers(self.text)

    @property
    def is_specific(self) -> bool:
        return bool(CUES["specific"].search(self.text) or _SET_OFF.search(self.text))


def of_user(message: Message, sentences: list[Sentence]) -> list[Piece]:
    return _safe([_shortened(message, each, SENTENCE_TOKENS) for each in sentences])


def of_reply(message: Message) -> list[Piece]:
    text, found = message.content[:CHARACTERS_READ], []
    for block in _BLOCK.finditer(text):
        lines = [line for line in _LINE.finditer(text, *block.span("code")) if line[0].strip()]
        if len(lines) <= COMMAND_LINES:
            commands = (line for line in lines if count_tokens(line[0]) <= SENTENCE_TOKENS)
            found += [Piece(message, line.start(), line[0].strip(), line[0], is_item=True) for line in commands]
    text = _BLOCK.sub(_blank, text)
    found += [_item(message, Sentence(item["text"].rstrip(), item.start("text"))) for item in _ITEM.finditer(text)]
    prose = (each for each in split_sentences(_ITEM.sub(_blank, text)) if not each.text.startswith(("#", "|")))
    found += [_shortened(message, each, SENTENCE_TOKENS) for each in prose]
    return _safe(sorted(found, key=lambda piece: piece.start))


def identifiers_in(message: Message) -> Iterator[Piece]:
    """An error code often stands in a pasted log, of which nothing else is told."""
    for line in _LINE.finditer(message.content[:CHARACTERS_READ]):
        if (codes := find_identifiers(line[0])) and not holds_secret(line[0]):
            yield from (
                Piece(message, line.start() + line[0].find(code), code, line[0], is_bare=True) for code in codes
            )


def _item(message: Message, line: Sentence) -> Piece:
    """What names an entry comes first, and what describes it is left out."""
    first = next(iter(split_sentences(line.text)), Sentence(line.text, 0))
    head = line.part(0, first.end)
    for gloss in _GLOSS.finditer(head.text):
        name, rest = head.text[: gloss.start()], head.text[gloss.end() :]
        is_in_title = name.count("**") % 2 or name.count('"') % 2 or name.count("《") > name.count("》")
        # A label says little without its value, as in "Day 1: Nara" and "Dose: 5 mg".
        if not is_in_title and count_tokens(name) > 4 and count_tokens(rest) > 5:
            head = head.part(0, gloss.start())
            break
    return Piece(message, head.start, _shortened(message, head, ITEM_TOKENS).text, line.text, is_item=True)


def _shortened(message: Message, sentence: Sentence, most: int) -> Piece:
    """A long sentence loses its last clauses. One that has none to lose stays whole, and is chosen if it fits."""
    text = sentence.text
    if count_tokens(text) > most:
        openings = (text[: end.start()] for end in _CLAUSE_END.finditer(text[:_LONGEST_SENTENCE]))
        text = max((each for each in openings if most // 3 <= count_tokens(each) <= most), key=len, default=text)
    return Piece(message, sentence.start, text, sentence.text)


def _safe(found: list[Piece]) -> list[Piece]:
    intact = (each for each in found if each.text and each.text in each.message.content and BLANK not in each.whole)
    return [each for each in intact if not holds_secret(each.whole)]


def _blank(found: re.Match[str]) -> str:
    return "\n" * len(found[0])
