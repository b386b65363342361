"""Stores what was found in some rounds, in transactions so short that no request notices them.

If it is killed between two, it is simply repeated, since a message's quote is stored once.
"""

from collections import Counter, defaultdict, deque
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from uuid import UUID

from django.db import transaction
from django.db.models import QuerySet
from django.utils import timezone

from memory.conversations.locks import share_stream
from memory.conversations.models import UNKNOWN_SOURCE, Message, Round, Thread
from memory.core.batching import for_a_moment
from memory.language import statements
from memory.language.masking import holds_secret
from memory.memories import corrections, matching, sharing, storing
from memory.memories.ledger import Ledger, open_ledger
from memory.memories.models import Memory, MemoryChange, MemorySource
from reflection.extraction.candidates import CONFIDENT, Extraction, MemoryCandidate, SignalCandidate
from reflection.learning.backlog import unreflected
from reflection.profile.merging import note_conversation
from reflection.signals.raising import raise_signal

Kind, Status = Memory.Kind, Memory.Status


@dataclass
class _Said:
    """All that was found in one quote is stored together or not at all."""

    message: Message
    quote: str
    memories: list[MemoryCandidate] = field(default_factory=list)
    signals: list[SignalCandidate] = field(default_factory=list)


def save(thread: Thread, rounds: Sequence[Round], messages: Sequence[Message], extraction: Extraction) -> Counter[str]:
    """`messages` are those that the extractor read. A round that has changed since is left to be read again."""
    counts: Counter[str] = Counter()
    unchanged = {round_.id: round_ for round_ in rounds}
    waiting = deque(_by_quote(extraction, messages, unchanged))
    while waiting:
        with transaction.atomic():
            share_stream(thread.stream_id)
            with open_ledger(thread.space) as ledger:
                checked = set()
                for said in for_a_moment(waiting):
                    message = said.message
                    if message.round_id in unchanged and message.id not in checked and not _is_unchanged(message):
                        del unchanged[message.round_id]
                    checked.add(message.id)
                    if message.round_id in unchanged:
                        counts.update(_store(ledger, said, thread.stream.data_source, extraction.method))
                sharing.share_by_rule(ledger, ledger.memories.values())
    # Each is a statement of its own, outside any transaction, because recording updates earlier rounds.
    done = {"reflected_at": timezone.now(), "reflection_failures": 0}
    counts["rounds"] = sum(_as_it_was_read(round_).update(**done) for round_ in unchanged.values())
    if counts["rounds"]:
        with transaction.atomic():
            share_stream(thread.stream_id)
            if Thread.objects.filter(id=thread.id).exists():
                note_conversation(thread.space)
    return counts


def _by_quote(extraction: Extraction, messages: Sequence[Message], rounds: Mapping[UUID, Round]) -> list[_Said]:
    found: dict[tuple[UUID, str], _Said] = {}
    candidates: list[MemoryCandidate | SignalCandidate] = [*extraction.memories, *extraction.signals]
    for candidate in dict.fromkeys(candidates):
        message = messages[candidate.message]
        if message.round_id in rounds and message.role == Message.Role.USER:
            said = found.setdefault((message.id, candidate.quote), _Said(message, candidate.quote))
            if isinstance(candidate, MemoryCandidate):
                said.memories.append(candidate)
            elif message.own:
                said.signals.append(candidate)
    # A model that is asked again may cut its quotes differently from those that an interrupted slice stored.
    cut_otherwise = defaultdict(list)
    sources = MemorySource.objects.filter(message__in={message_id for message_id, _quote in found})
    for message_id, quote in sources.values_list("message", "quote"):
        if (message_id, quote) not in found:
            cut_otherwise[message_id].append(quote)
    for said in found.values():
        if any(said.quote in quote or quote in said.quote for quote in cut_otherwise[said.message.id]):
            said.memories.clear()
    return list(found.values())


def _store(ledger: Ledger, said: _Said, data_source: str, method: str) -> Iterator[str]:
    if said.memories and not MemorySource.objects.filter(message=said.message, quote=said.quote).exists():
        for memory in said.memories:
            yield store_memory(ledger, memory, said.message, data_source=data_source, method=method)
    for signal in said.signals:
        raise_signal(ledger, signal, said.message)


def store_memory(ledger: Ledger, candidate: MemoryCandidate, message: Message, *, data_source: str, method: str) -> str:
    """Turns a candidate into a memory. Returns what became of it, for the job's counts."""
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
    if not _holds_everywhere(candidate):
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


def _holds_everywhere(candidate: MemoryCandidate) -> bool:
    """Moving house is a fact about the person even when it is told as a milestone."""
    statement = statements.read(candidate.text)
    is_fact_about_person = statement.is_biographical or (candidate.kind == Kind.FACT and statement.is_about_speaker)
    return candidate.kind == Kind.PREFERENCE or is_fact_about_person


def _named(memory_id: str | None, memory: Memory) -> Memory | None:
    """Returns the memory that the language model named, if it is in force and comparable with this one."""
    found = Memory.objects.filter(id=memory_id, status=Status.ACCEPTED).first() if memory_id else None
    return found if found and matching.are_comparable(memory, found) else None


def _is_unchanged(message: Message) -> bool:
    same = Message.objects.filter(id=message.id, content=message.content)
    return same.filter(round__in=_as_it_was_read(message.round)).exists()


def _as_it_was_read(round_: Round) -> QuerySet[Round]:
    """Matches nothing once the round is erased, marked as an error, restored from that, or reflected on elsewhere."""
    return unreflected(Round.objects.filter(id=round_.id, reflect_after=round_.reflect_after))
