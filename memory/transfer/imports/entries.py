"""This module checks and masks messages, and gives each the fingerprint by which it is known when it comes again."""

import hashlib
import json
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import datetime
from zoneinfo import ZoneInfo

from memory.conversations.messages import NewMessage, as_first_masked, normalise
from memory.conversations.recording import check_address
from memory.core.errors import Invalid, TooLarge
from memory.core.validators import NAME_LENGTH, check_text
from memory.language.masking import masked
from memory.transfer.uploads.models import Import, Repeat
from memory.transfer.uploads.records import Item, Problem, Said


@dataclass(frozen=True)
class Entry:
    data_source: str
    conversation: str
    title: str
    message: NewMessage
    at: datetime | None
    fingerprint: str
    first_fingerprint: str  # The fingerprint that the first release gave the message, if it differs.
    is_wordless: bool  # The message holds only an image or a file.

    @property
    def fingerprints(self) -> set[str]:
        return {self.fingerprint, self.first_fingerprint} - {""}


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
    first, messages, entries = said.first_read_as or said, normalise(said.message), []
    for message, first_masked in zip(messages, as_first_masked([said.message], messages), strict=True):
        fingerprint, first_fingerprint = _fingerprint(said, message), _fingerprint(first, first_masked)
        # Attachments are added after the fingerprint, so that it is the same whether or not they are listed.
        content = "\n\n".join(filter(None, [*(f"[{kind}]" for kind in said.attached), message.content]))
        entries.append(
            Entry(
                data_source,
                conversation,
                title,
                replace(message, content=check_text("content", content)),
                at,
                fingerprint,
                first_fingerprint="" if first_fingerprint == fingerprint else first_fingerprint,
                is_wordless=bool(said.attached) and not message.content,
            )
        )
    return entries


def _fingerprint(said: Said, message: NewMessage) -> str:
    identity = message.source_id or [message.speaker, said.at and said.at.isoformat()]
    content = [message.role, message.content, message.tool_calls, message.tool_call_id]
    return _digest(*check_address(said.data_source, said.conversation), identity, *content)


def _title(title: str) -> str:
    """No message is lost over its conversation's title."""
    line = " ".join(title[:1000].replace("\0", " ").split()).encode(errors="replace").decode()
    return masked(line)[:NAME_LENGTH]


def _number_repeats(upload: Import, entries: list[Entry]) -> list[Entry]:
    """Numbers equal messages that have no id, so that one said twice is kept twice, but one imported twice isn't."""
    digests = {each for entry in entries if not entry.message.source_id for each in entry.fingerprints}
    met = Counter(dict(upload.repeats.filter(digest__in=digests).values_list("digest", "count")))
    numbered = []
    for entry in entries:
        if not entry.message.source_id:
            met.update(entry.fingerprints)
            own, first = (each and _digest(each, met[each]) for each in (entry.fingerprint, entry.first_fingerprint))
            entry = replace(entry, fingerprint=own, first_fingerprint=first)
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
