"""Extracts with the language model when one is set, and with the built-in method otherwise."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from datetime import date, datetime
from typing import Any
from uuid import UUID
from zoneinfo import ZoneInfo

from django.utils.timezone import is_naive, now
from django.utils.translation import gettext as _

from memory.ai.llm import gateway
from memory.conversations.recording import check_messages
from memory.core.errors import TooLarge
from memory.core.validators import check_time_zone
from memory.identity.access import Actor
from memory.language.dates import find_dates
from reflection.extraction import builtin
from reflection.extraction.candidates import Brief, Extraction, MemoryCandidate, SignalCandidate, Utterance
from reflection.extraction.filing import file_memories
from reflection.reader import loading

# A preview is answered while the caller waits.
MAX_CHARACTERS = 100_000


@dataclass(frozen=True)
class NamedDay:
    text: str
    date: date


@dataclass(frozen=True)
class Preview:
    method: str
    memories: tuple[MemoryCandidate, ...]
    signals: tuple[SignalCandidate, ...]
    dates: list[NamedDay]


def extract(messages: Sequence[Utterance], brief: Brief, *, tenant_id: UUID) -> Extraction:
    """Finds the memories and signals in the messages of one conversation, which come oldest first.

    Call it outside any transaction. When the language model is down, the gateway's error passes through.
    """
    if not gateway.model_name():
        return extract_built_in(messages, brief)
    # Imported late: pydantic is large, and only the language model needs it.
    from reflection.extraction import llm

    claimed, reader = llm.extract(messages, brief, tenant_id=tenant_id), loading.get()
    read = builtin.extract(messages, brief, reader)
    return file_memories(replace(claimed, heard=read.heard, names=read.names), brief, reader)


def extract_built_in(messages: Sequence[Utterance], brief: Brief) -> Extraction:
    """Work that can't wait for the language model calls this directly."""
    reader = loading.get()
    return file_memories(builtin.extract(messages, brief, reader), brief, reader)


def preview_reflection(
    actor: Actor, *, messages: Sequence[Mapping[str, Any]], at: datetime | None = None, timezone: str | None = None
) -> Preview:
    """Shows what would be learned. A time with no zone is in `timezone`, which defaults to the user's."""
    zone = ZoneInfo(check_time_zone("timezone", timezone)) if timezone else actor.zone
    at = at or now()
    at = at.replace(tzinfo=zone) if is_naive(at) else at.astimezone(zone)
    said = [
        Utterance(role=each.role, text=each.content, at=at, speaker=each.speaker) for each in check_messages(messages)
    ]
    own = [each.text for each in said if each.role == "user"]
    if sum(map(len, own)) > MAX_CHARACTERS:
        reason = _("Longer than the limit of %(limit)s characters.") % {"limit": f"{MAX_CHARACTERS:,}"}
        raise TooLarge.of("messages", reason)
    found = extract(said, Brief(zone=zone), tenant_id=actor.user.tenant_id)
    dates = [NamedDay(day.text, day.date) for text in own for day in find_dates(text, at)]
    return Preview(found.method, found.memories, found.signals, dates)
