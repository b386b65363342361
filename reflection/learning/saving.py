"""Stores what was found in some rounds, in transactions so short that no request notices them.

If it is killed between two, it is simply repeated, since a message's quote is stored once.
"""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from copy import copy
from dataclasses import dataclass, field, replace
from uuid import UUID, uuid4

from django.db import transaction
from django.db.models import QuerySet
from django.utils import timezone

from memory.conversations.locks import share_stream
from memory.conversations.models import UNKNOWN_SOURCE, Message, Round, Thread
from memory.language import statements
from memory.language.masking import holds_secret
from memory.memories import corrections, matching, sharing, storing
from memory.memories.ledger import Ledger, open_ledger
from memory.memories.models import Memory, MemoryChange, MemorySource
from reflection.extraction.candidates import BUILT_IN, CONFIDENT, Extraction, Heard, MemoryCandidate, SignalCandidate
from reflection.hearing import changes, forgetting, judging, signals
from reflection.hearing.judging import Verdict, Verdicts
from reflection.learning.backlog import unreflected
from reflection.profile.merging import note_conversation
from reflection.reader import loading

Kind, Status = Memory.Kind, Memory.Status

# Words that change a memory of one of these kinds are of that kind too.
_PASSED_ON = (Kind.PREFERENCE, Kind.DECISION)
_UNSURE = CONFIDENT - 0.05


@dataclass
class _Said:
    """All that was found in one quote is stored together or not at all."""

    message: Message
    quote: str
    memories: list[MemoryCandidate] = field(default_factory=list)
    signals: list[SignalCandidate] = field(default_factory=list)
    heard: Heard | None = None
    question: tuple[Message, str] | None = None
    is_stored: bool = False  # An interrupted slice got this far.


def save(thread: Thread, rounds: Sequence[Round], messages: Sequence[Message], extraction: Extraction) -> Counter[str]:
    """`messages` are those that the extractor read. A round that has changed since is left to be read again."""
    counts: Counter[str] = Counter()
    unchanged = {round_.id: round_ for round_ in rounds}
    reader = loading.get()
    # Each is judged against what those before it have left, and outside the lock.
    for said in _by_quote(extraction, messages, unchanged):
        message = said.message
        if message.round_id not in unchanged:
            continue
        heard = said.heard or _as_heard(said)
        spoken = _spoken(thread, message, heard.text, extraction.method)
        verdicts = judging.judge(reader, spoken, heard.words, forgets=heard.forgets) if reader else Verdicts()
        verdicts = replace(
            verdicts, earlier=tuple(each for each in verdicts.earlier if _may_change(heard, spoken, each))
        )
        if not (said.memories or said.signals or heard.forgets or verdicts.bear_on_anything):
            continue
        with transaction.atomic():
            share_stream(thread.stream_id)
            with open_ledger(thread.space) as ledger:
                if not _is_unchanged(message):
                    del unchanged[message.round_id]
                elif heard.forgets:
                    counts.update(forgetting.forget(ledger, heard, message, verdicts))
                else:
                    counts.update(_store(ledger, said, spoken, verdicts))
                    counts.update(signals.apply(ledger, spoken, said.quote, verdicts, said.signals, message))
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
    stored = defaultdict(list)
    sources = MemorySource.objects.filter(message__in=[each for each in messages if each.round_id in rounds])
    for message_id, quote in sources.filter(is_context=False).values_list("message", "quote"):
        stored[message_id].append(quote)
    _add_heard(found, [each for each in extraction.heard if messages[each.message].round_id in rounds], messages)
    for said in found.values():
        # A model that is asked again may cut its quotes differently from those that an interrupted slice stored.
        cut_otherwise = [quote for quote in stored[said.message.id] if (said.message.id, quote) not in found]
        said.is_stored = any(_overlap(said.quote, quote) for quote in cut_otherwise)
    return sorted(found.values(), key=lambda said: (said.message.sequence, said.message.content.find(said.quote)))


def _add_heard(found: dict[tuple[UUID, str], _Said], heard: Sequence[Heard], messages: Sequence[Message]) -> None:
    """The language model may have quoted more or less of a statement than the reader did."""
    by_message = defaultdict(list)
    for said in found.values():
        by_message[said.message.id].append(said)
    for each in heard:
        message = messages[each.message]
        alike = (said for said in by_message[message.id] if not said.heard and _overlap(said.quote, each.quote))
        said = found.get((message.id, each.quote)) or next(alike, None) or _Said(message, each.quote)
        found[message.id, said.quote], said.heard = said, each
        if each.question:
            said.question = messages[each.question.message], each.question.text


def _overlap(quote: str, other: str) -> bool:
    return quote in other or other in quote


def _as_heard(said: _Said) -> Heard:
    first = (said.memories or said.signals)[0]
    return Heard(text=first.text, words=first.text, quote=said.quote, message=first.message)


def _may_change(heard: Heard, spoken: Memory, verdict: Verdict) -> bool:
    is_in_scope = heard.serves_purpose or verdict.memory.data_source == spoken.data_source != ""
    return heard.forgets or (is_in_scope and verdict.memory.kind in heard.kinds)


def _spoken(thread: Thread, message: Message, text: str, method: str) -> Memory:
    """Makes an unsaved memory of some words, with who said them, when and where."""
    source = thread.stream.data_source
    return Memory(
        space=thread.space,
        text=text,
        method=method,
        at=message.at,
        speaker=message.speaker,
        own=message.own,
        author_id=message.round.author_id,
        metadata=message.round.metadata | message.metadata,
        data_source="" if source == UNKNOWN_SOURCE else source,
        project_id=message.round.project_id,
    )


def _store(ledger: Ledger, said: _Said, spoken: Memory, verdicts: Verdicts) -> Iterator[str]:
    """Words that end a memory become one, whatever the extractor thought of them. Words that only doubt it wait."""
    if said.is_stored or MemorySource.objects.filter(message=said.message, quote=said.quote).exists():
        return
    changed = changes.changed_by(verdicts)
    candidates = said.memories
    if changed and not candidates:
        kind = changed[0].memory.kind if changed[0].memory.kind in _PASSED_ON else Kind.FACT
        text = said.heard.text if said.heard else spoken.text
        candidates = [MemoryCandidate(kind=kind, text=text, quote=said.quote, message=0, confidence=0)]
    for place, candidate in enumerate(candidates):
        if changed and not place:
            sure = changed[0].changed if changed[0].changed >= corrections.ENDS else min(changed[0].changed, _UNSURE)
            candidate = replace(candidate, confidence=max(candidate.confidence, round(sure, 2)))
        outcome, memory = store_memory(ledger, candidate, said, spoken, Verdicts() if changed else verdicts)
        yield outcome
        if memory and not place:
            changes.undo_wrong_patterns(ledger, memory, verdicts.earlier if spoken.method == BUILT_IN else ())
            yield from changes.apply(ledger, memory, verdicts)


def store_memory(
    ledger: Ledger, candidate: MemoryCandidate, said: _Said, spoken: Memory, verdicts: Verdicts
) -> tuple[str, Memory | None]:
    """Returns what became of the candidate, for the job's counts, and the memory that now says it."""
    if holds_secret(candidate.text) or holds_secret(candidate.quote):
        return "dropped", None
    memory = copy(spoken)
    memory.id, memory.text, memory.kind = uuid4(), candidate.text, candidate.kind
    memory.severity, memory.confidence = candidate.severity, candidate.confidence
    memory.status = Status.ACCEPTED if candidate.confidence >= CONFIDENT else Status.PENDING
    if _holds_everywhere(candidate):
        memory.data_source, memory.project_id = "", None
    sources = [MemorySource(message=said.message, quote=candidate.quote, at=memory.at, speaker=memory.speaker)]
    if said.question:
        asked, words = said.question
        # The question's round may have been erased since it was read.
        if not Message.objects.filter(id=asked.id, content__contains=words).exists():
            return "dropped", None
        sources.insert(0, MemorySource(message=asked, quote=words, at=asked.at, speaker=asked.speaker, is_context=True))
    twin = _named(candidate.restates, memory) or changes.restated(memory, verdicts)
    if twin and statements.corrects(statements.read(memory.text), statements.read(twin.text)):
        twin = None
    stored = storing.store(ledger, memory, sources, reason=MemoryChange.Reason.LEARNED, twin=twin)
    if stored is not memory:
        return "restated" if stored else "dropped", stored
    if corrected := _named(candidate.supersedes, memory):
        corrections.resolve(ledger, memory, corrected)
    return "learned", memory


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
