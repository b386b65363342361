"""Turns the extractor's candidates into memories."""

from memory.conversations.models import UNKNOWN_SOURCE, Message
from memory.language import statements
from memory.language.masking import holds_secret
from memory.memories import corrections, matching, storing
from memory.memories.ledger import Ledger
from memory.memories.models import Memory, MemoryChange, MemorySource
from reflection.extraction.candidates import CONFIDENT, MemoryCandidate

Kind, Status = Memory.Kind, Memory.Status


def keep(ledger: Ledger, candidate: MemoryCandidate, message: Message, *, data_source: str, method: str) -> str:
    """Returns what became of it, for the job's counts."""
    if holds_secret(candidate.text) or holds_secret(candidate.quote):
        return "dropped"
    memory = Memory(
        space=ledger.space,
        text=candidate.text,
        kind=candidate.kind,
        severity=candidate.severity,
        confidence=candidate.confidence,
        status=Status.ACCEPTED if candidate.confidence >= CONFIDENT else Status.PENDING,
        method=method,
        at=message.at,
        speaker=message.speaker,
        own=message.own,
        author_id=message.round.author_id,
        metadata=message.round.metadata | message.metadata,
    )
    if not holds_everywhere(candidate):
        memory.data_source = "" if data_source == UNKNOWN_SOURCE else data_source
        memory.project_id = message.round.project_id
    source = MemorySource(message=message, quote=candidate.quote, at=message.at, speaker=message.speaker)
    twin = _named(candidate.restates, memory)
    if twin and statements.corrects(statements.read(memory.text), statements.read(twin.text)):
        twin = None
    stored = storing.store(ledger, memory, [source], reason=MemoryChange.Reason.LEARNED, twin=twin)
    if stored is not memory:
        return "restated" if stored else "dropped"
    if corrected := _named(candidate.supersedes, memory):
        corrections.resolve(ledger, memory, corrected)
    return "learned"


def holds_everywhere(candidate: MemoryCandidate) -> bool:
    """Moving house is a fact about the person even when it is told as a milestone."""
    statement = statements.read(candidate.text)
    is_fact_about_person = statement.is_biographical or (candidate.kind == Kind.FACT and statement.is_about_speaker)
    return candidate.kind == Kind.PREFERENCE or is_fact_about_person


def _named(memory_id: str | None, memory: Memory) -> Memory | None:
    """A memory that the language model named, if it is still in force and within this one's bounds."""
    found = Memory.objects.filter(id=memory_id, status=Status.ACCEPTED).first() if memory_id else None
    return found if found and matching.are_comparable(memory, found) else None
