"""An excerpt is one recalled piece of text. This module writes it out for an agent."""

from dataclasses import dataclass
from datetime import date, datetime
from uuid import UUID
from zoneinfo import ZoneInfo

from contexts.packing.blocks import Block, Wrapper, block, wrapper
from memory.conversations.models import UNKNOWN_SOURCE
from memory.core import markup
from memory.memories.doubts import Doubt, latest, remark
from memory.memories.events import Amount

HIT, NEARBY, LINK, KNOWN = "hit", "nearby", "link", "known"


@dataclass(frozen=True)
class Excerpt:
    id: UUID
    kind: str
    via: str
    space: UUID
    text: str
    at: datetime
    version: int | None = None
    source_id: str | None = None
    speaker: str | None = None
    role: str | None = None
    data_source: str | None = None
    conversation: str | None = None
    thread_id: UUID | None = None
    sequence: int = 0
    title: str | None = None
    path: str | None = None
    relevance: float = 0.0  # Of a hit. What only surrounds one has none.
    outdated: bool = False  # Something in it was corrected later.
    shorter: str = ""  # Given in place of the text where that doesn't fit.
    doubts: tuple[Doubt, ...] = ()  # Written after the text, however far that is cut.
    is_own: bool = True  # False for the words of another speaker of an imported conversation.
    quotes: tuple[tuple[UUID, str], ...] = ()  # A memory's, each with its message.
    replaces: tuple[str, ...] = ()  # The texts of memories that it ended or doubts. They are judged, and not written.
    about: str = ""  # Whom a memory is about, where the question may have called them otherwise.
    happened_on: date | None = None
    amount: Amount | None = None
    ended_at: datetime | None = None
    change: UUID | None = None  # The memories of one change share it, and are written together.
    is_open: bool = False  # An episode left something open.
    written: Block | None = None  # A signal comes written.

    @property
    def doubted_by(self) -> Doubt | None:
        return latest(self.doubts)

    def is_said_in(self, message: "Excerpt") -> bool:
        """Only a piece of the message may be here, which lacks the quote."""
        return any(said == message.id and quote in message.text for said, quote in self.quotes)

    def day(self, zone: ZoneInfo) -> date:
        return self.happened_on or self.at.astimezone(zone).date()


def write(excerpt: Excerpt, zone: ZoneInfo) -> Block:
    if excerpt.written:
        return excerpt.written
    day, doubted = excerpt.day(zone), bool(excerpt.doubts)
    text = excerpt.text.strip() + remark(excerpt.doubts, zone, dated=day)
    if excerpt.kind == "note":
        return block(markup.element("note", text, title=excerpt.title, path=excerpt.path, date=day, doubted=doubted))
    if excerpt.kind == "memory":
        return _memory(excerpt, text, zone)
    if excerpt.kind == "episode":
        marks = {"open": excerpt.is_open, "outdated": excerpt.outdated}
        return block(markup.element("episode", text, date=day, source=_source(excerpt), **marks))
    if excerpt.kind == "profile":
        return block(markup.element("profile", text))
    # A bare line costs a fifth less than an element, but in a text of several lines one could pass for another turn.
    if excerpt.outdated or doubted or len(text.splitlines()) > 1:
        return block(markup.element("turn", text, by=_speaker(excerpt), outdated=excerpt.outdated, doubted=doubted))
    return block(markup.escape_text(f"{_speaker(excerpt)}: {text}"))


def _memory(excerpt: Excerpt, text: str, zone: ZoneInfo) -> Block:
    """An event's date is the day that it happened. A word such as "yesterday" counts from `said`."""
    day, said = excerpt.day(zone), excerpt.at.astimezone(zone).date()
    attributes: dict[str, markup.Attribute] = {
        "date": day,
        "said": said if said != day else None,
        "amount": str(excerpt.amount) if excerpt.amount else None,
        "about": excerpt.about,
        "by": excerpt.speaker,
        "source": _source(excerpt),
        "outdated": excerpt.outdated,
        "until": excerpt.ended_at.astimezone(zone).date() if excerpt.outdated and excerpt.ended_at else None,
        "doubted": bool(excerpt.doubts),
    }
    return block(markup.element("event" if excerpt.happened_on else "memory", text, **attributes))


def conversation_wrapper(excerpt: Excerpt, zone: ZoneInfo) -> Wrapper:
    return wrapper("chat", date=excerpt.day(zone), source=_source(excerpt))


def _speaker(excerpt: Excerpt) -> str:
    name = " ".join((excerpt.speaker or "").split())
    if not name or name == excerpt.role:
        return excerpt.role or ""
    return name if excerpt.role == "user" else f"{name} ({excerpt.role})"


def _source(excerpt: Excerpt) -> str | None:
    return None if excerpt.data_source == UNKNOWN_SOURCE else excerpt.data_source
