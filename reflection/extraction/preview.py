"""Shows what would be learned from some messages, and stores none of it."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import date, datetime
from typing import Any
from zoneinfo import ZoneInfo

from django.utils.timezone import is_naive, now
from django.utils.translation import gettext as _

from memory.conversations.recording import check_messages
from memory.core.errors import TooLarge
from memory.core.validators import check_time_zone
from memory.identity.access import Actor
from memory.language.dates import find_dates
from reflection.extraction.candidates import Brief, MemoryCandidate, SignalCandidate, Utterance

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


def preview_reflection(
    actor: Actor, *, messages: Sequence[Mapping[str, Any]], at: datetime | None = None, timezone: str | None = None
) -> Preview:
    """A time with no zone is in `timezone`, which defaults to the user's."""
    # Imported late: the classifier is large, and a web process rarely needs it.
    from reflection.extraction.services import extract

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
