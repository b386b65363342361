"""Puts together all that was found in each quote, in the order said."""

from collections import defaultdict
from collections.abc import Container, Sequence
from dataclasses import dataclass, field, replace
from uuid import UUID

from memory.conversations.models import Message
from memory.memories.models import MemorySource
from reflection.extraction.candidates import BUILT_IN, Extraction, Heard, MemoryCandidate, SignalCandidate


@dataclass
class Finding:
    """A finding is stored whole or not at all."""

    message: Message
    quote: str
    heard: Heard
    memories: list[MemoryCandidate] = field(default_factory=list)
    signals: list[SignalCandidate] = field(default_factory=list)
    question: tuple[Message, str] | None = None
    is_read: bool = False  # `heard` is the reader's.
    is_stored: bool = False  # An interrupted slice got this far.


def by_quote(extraction: Extraction, messages: Sequence[Message], round_ids: Container[UUID]) -> list[Finding]:
    new = {
        place for place, each in enumerate(messages) if each.round_id in round_ids and each.role == Message.Role.USER
    }
    found: dict[int, dict[str, Finding]] = defaultdict(dict)
    candidates: list[MemoryCandidate | SignalCandidate] = [*extraction.memories, *extraction.signals]
    for each in dict.fromkeys(candidate for candidate in candidates if candidate.message in new):
        heard = Heard(text=each.text, words=each.text, quote=each.quote, message=each.message)
        finding = found[each.message].setdefault(each.quote, Finding(messages[each.message], each.quote, heard))
        if isinstance(each, MemoryCandidate):
            finding.memories.append(each)
        elif finding.message.own:
            finding.signals.append(each)
    for heard in (each for each in extraction.heard if each.message in new):
        _add(heard, found[heard.message], messages, is_exact=extraction.method == BUILT_IN)
    _mark_stored({messages[place].id: findings for place, findings in found.items()})
    findings = (finding for findings in found.values() for finding in findings.values())
    return sorted(findings, key=lambda each: (each.message.sequence, each.message.content.find(each.quote)))


def _add(heard: Heard, findings: dict[str, Finding], messages: Sequence[Message], *, is_exact: bool) -> None:
    """The language model may have quoted more or less than the reader did. Its finding takes the first statement."""
    alike = (each for each in findings.values() if not each.is_read and _overlap(each.quote, heard.quote))
    finding = findings.get(heard.quote) or (None if is_exact or heard.forgets else next(alike, None))
    finding = finding or findings.setdefault(heard.quote, Finding(messages[heard.message], heard.quote, heard))
    finding.heard, finding.is_read = replace(heard, text=finding.heard.text), True
    if heard.question:
        finding.question = messages[heard.question.message], heard.question.text


def _mark_stored(found: dict[UUID, dict[str, Finding]]) -> None:
    """A model that is asked again may cut its quotes differently from those that an interrupted slice stored."""
    stored = MemorySource.objects.filter(message__in=found, is_context=False)
    for message_id, quote in stored.values_list("message", "quote"):
        for finding in found[message_id].values() if quote not in found[message_id] else ():
            finding.is_stored = finding.is_stored or _overlap(finding.quote, quote)


def _overlap(quote: str, other: str) -> bool:
    return quote in other or other in quote
