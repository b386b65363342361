"""Checks and masks a batch of messages, and gives each the fingerprint by which it is known when it comes again."""

import hashlib
import json
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import datetime
from zoneinfo import ZoneInfo

from memory.errors import Invalid, TooLarge
from memory.imports.models import Import, Repeat
from memory.imports.records import Item, Problem, Said
from memory.limits import NAME_LENGTH
from memory.rounds.messages import NewMessage, masked, normalise
from memory.rounds.recording import check_address


@dataclass(frozen=True)
class Entry:
    data_source: str
    conversation: str
    title: str
    message: NewMessage
    at: datetime | None
    fingerprint: str


def prepare(upload: Import, items: Sequence[Item]) -> tuple[list[Entry], list[Problem]]:
    entries, problems = [], []
    for item in items:
        if isinstance(item, Problem):
            problems.append(item)
        elif isinstance(item, Said):
            try:
                entries += _entries(item, ZoneInfo(upload.timezone))
            except (Invalid, TooLarge) as error:
                problems.append(Problem(item.place, error.message))
    return _number_repeats(upload, entries), problems


def _entries(said: Said, zone: ZoneInfo) -> list[Entry]:
    data_source, conversation = check_address(said.data_source, said.conversation)
    at, title = said.at and said.at.replace(tzinfo=said.at.tzinfo or zone), _title(said.title)
    entries = []
    for message in normalise(said.message):
        identity = message.source_id or [message.speaker, said.at and said.at.isoformat()]
        content = [message.role, message.content, message.tool_calls, message.tool_call_id]
        fingerprint = _digest(data_source, conversation, identity, *content)
        entries.append(Entry(data_source, conversation, title, message, at, fingerprint))
    return entries


def _title(title: str) -> str:
    """No message is lost over its conversation's title."""
    line = " ".join(title[:1000].replace("\0", " ").split()).encode(errors="replace").decode()
    return masked(line)[:NAME_LENGTH]


def _number_repeats(upload: Import, entries: list[Entry]) -> list[Entry]:
    """With no id, a message is "the second such in its file": said twice it is kept twice, imported twice it isn't."""
    digests = {entry.fingerprint for entry in entries if not entry.message.source_id}
    met = Counter(dict(upload.repeats.filter(digest__in=digests).values_list("digest", "count")))
    numbered = []
    for entry in entries:
        if not entry.message.source_id:
            met[entry.fingerprint] += 1
            entry = replace(entry, fingerprint=_digest(entry.fingerprint, met[entry.fingerprint]))
        numbered.append(entry)
    Repeat.objects.bulk_create(
        [Repeat(upload=upload, digest=digest, count=count) for digest, count in met.items()],
        update_conflicts=True,
        unique_fields=["upload", "digest"],
        update_fields=["count"],
    )
    return numbered


def _digest(*fields: object) -> str:
    return hashlib.sha256(json.dumps(fields, sort_keys=True).encode()).hexdigest()
