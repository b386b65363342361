"""Defines what goes into an extractor, and what comes out."""

from dataclasses import dataclass
from datetime import date, datetime, tzinfo
from typing import TYPE_CHECKING

from reflection.reader.labels import MEMORY_KINDS, SIGNAL_KINDS

if TYPE_CHECKING:
    from memory.identity.spaces.policy import Definition

BUILT_IN = "builtin"
LANGUAGE_MODEL = "llm"

# A candidate below this confidence should wait for a person.
CONFIDENT = 0.7


@dataclass(frozen=True, kw_only=True)
class Utterance:
    """Only new messages with the role "user" are learned from; the others are context."""

    role: str
    text: str
    at: datetime
    speaker: str = ""
    is_new: bool = True


@dataclass(frozen=True, kw_only=True)
class KnownMemory:
    """The language model may say that one of these existing memories is restated or superseded."""

    id: str
    kind: str
    text: str


@dataclass(frozen=True, kw_only=True)
class Brief:
    """A brief says what to learn, and for whom. Only the language model reads `related`."""

    zone: tzinfo
    kinds: tuple[str, ...] = MEMORY_KINDS
    signal_kinds: tuple[str, ...] = SIGNAL_KINDS
    purpose: str = ""
    fields: tuple["Definition", ...] = ()
    categories: tuple["Definition", ...] = ()
    related: tuple[KnownMemory, ...] = ()


@dataclass(frozen=True, kw_only=True)
class MemoryCandidate:
    """`quote` is an exact piece of the text of the message at index `message`."""

    kind: str
    text: str
    quote: str
    message: int
    confidence: float
    severity: str = ""  # "high" or "normal" for a lesson
    restates: str | None = None  # the id of a KnownMemory
    supersedes: str | None = None
    category: str = ""  # A custom one.


@dataclass(frozen=True, kw_only=True)
class SignalCandidate:
    """`due` is a date in the user's time zone, and None unless the quote names a day."""

    kind: str
    text: str
    quote: str
    message: int
    confidence: float
    due: date | None = None


@dataclass(frozen=True, kw_only=True)
class Question:
    """An answer needs this exact piece of the text of the message at index `message`."""

    message: int
    text: str


@dataclass(frozen=True, kw_only=True)
class Heard:
    """A statement that is compared with what is in force, whether or not it is worth keeping itself.

    The judge is given `words`. If they change a memory, `text` becomes one too.
    """

    text: str
    words: str
    quote: str
    message: int
    question: Question | None = None
    leans: bool = False  # It refers to what was said before it.
    is_faint: bool = False  # It is most likely small talk.
    among_people: bool = False  # It was said to another person, and not to an assistant.
    forgets: bool = False
    is_about_user: bool = False  # It gives a built-in profile field.
    kinds: tuple[str, ...] = MEMORY_KINDS  # Of the memories that it may change.
    serves_purpose: bool = True  # Otherwise it may change only what its own data source taught.


@dataclass(frozen=True, kw_only=True)
class Extraction:
    method: str
    memories: tuple[MemoryCandidate, ...] = ()
    signals: tuple[SignalCandidate, ...] = ()
    heard: tuple[Heard, ...] = ()
    names: tuple[tuple[int, str], ...] = ()  # Each with the index of its message.
