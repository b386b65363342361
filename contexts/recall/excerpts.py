"""An excerpt is one recalled piece of text. This module writes it out for an agent."""

from dataclasses import dataclass
from datetime import date, datetime
from uuid import UUID
from zoneinfo import ZoneInfo

from contexts.packing.blocks import Block, Wrapper, block, wrapper
from memory.conversations.models import UNKNOWN_SOURCE
from memory.core import markup
from memory.memories.doubts import Doubt, latest, remark

HIT, NEARBY, LINK = "hit", "nearby", "link"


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
    outdated: bool = False  # Something in this message was corrected later.
    shorter: str = ""  # Given in place of the text where that doesn't fit.
    doubts: tuple[Doubt, ...] = ()  # Written after the text, however far that is cut.

    @property
    def doubted_by(self) -> Doubt | None:
        return latest(self.doubts)

    def day(self, zone: ZoneInfo) -> date:
        return self.at.astimezone(zone).date()


def write(excerpt: Excerpt, zone: ZoneInfo) -> Block:
    day, doubted = excerpt.day(zone), bool(excerpt.doubts)
    text = excerpt.text.strip() + remark(excerpt.doubts, zone, dated=day)
    if excerpt.kind == "note":
        return block(markup.element("note", text, title=excerpt.title, path=excerpt.path, date=day, doubted=doubted))
    if excerpt.kind == "memory":
        source = _source(excerpt)
        return block(markup.element("memory", text, date=day, by=excerpt.speaker, source=source, doubted=doubted))
    # A bare line costs a fifth less than an element, but in a text of several lines one could pass for another turn.
    if excerpt.outdated or doubted or len(text.splitlines()) > 1:
        return block(markup.element("turn", text, by=_speaker(excerpt), outdated=excerpt.outdated, doubted=doubted))
    return block(markup.escape_text(f"{_speaker(excerpt)}: {text}"))


def conversation_wrapper(excerpt: Excerpt, zone: ZoneInfo) -> Wrapper:
    return wrapper("chat", date=excerpt.day(zone), source=_source(excerpt))


def _speaker(excerpt: Excerpt) -> str:
    name = " ".join((excerpt.speaker or "").split())
    if not name or name == excerpt.role:
        return excerpt.role or ""
    return name if excerpt.role == "user" else f"{name} ({excerpt.role})"


def _source(excerpt: Excerpt) -> str | None:
    return None if excerpt.data_source == UNKNOWN_SOURCE else excerpt.data_source
