"""Turns a finding into memories, and carries out what it changes. The ledger is open."""

from collections.abc import Iterator, Sequence
from copy import copy
from dataclasses import replace
from uuid import uuid4

from django.db.models import Q

from memory.language import statements
from memory.language.masking import holds_secret
from memory.memories import corrections, events, matching, storing
from memory.memories.ledger import Ledger
from memory.memories.models import Memory, MemoryChange, MemorySource
from reflection.extraction.candidates import BUILT_IN, CONFIDENT, Heard, MemoryCandidate
from reflection.hearing import changes
from reflection.hearing.judging import Verdict, Verdicts
from reflection.learning.findings import Finding

Kind, Status = Memory.Kind, Memory.Status

DROPPED = "dropped"
# Words that change a memory of one of these kinds are of that kind too.
_PASSED_ON = (Kind.PREFERENCE, Kind.DECISION)
_UNSURE = CONFIDENT - 0.05


def store(ledger: Ledger, finding: Finding, spoken: Memory, verdicts: Verdicts) -> Iterator[str]:
    """Words that end a memory become one, whatever the extractor thought of them. Words that only doubt it wait."""
    stored = Memory.objects.filter(sources__message=finding.message, sources__quote=finding.quote)
    if finding.is_stored or stored.exists():
        if stored.filter(Q(status=Status.REJECTED) | Q(history__reason=MemoryChange.Reason.EDITED)).exists():
            yield DROPPED
        return
    candidates = list(finding.memories)
    if changed := changes.changed_by(verdicts):
        kind, chance = changed[0].memory.kind, round(changed[0].changed, 2)
        kind = kind if kind in _PASSED_ON or Kind.FACT not in finding.heard.kinds else Kind.FACT
        own = MemoryCandidate(kind=kind, text=spoken.text, quote=finding.quote, message=0, confidence=0)
        first = candidates[0] if candidates else own
        confidence = chance if changed[0].changed >= corrections.ENDS else min(chance, _UNSURE)
        candidates[:1] = [replace(first, confidence=max(first.confidence, confidence))]
    if changed and changed[0].memory.happened_on:
        candidates[0], finding, spoken = _correcting_event(changed[0].memory, candidates[0], finding, spoken)
    for place, candidate in enumerate(candidates):
        outcome, memory = store_memory(ledger, candidate, finding, spoken, verdicts, changed)
        yield outcome
        if memory and not place:
            changes.undo_wrong_patterns(ledger, memory, verdicts.earlier if spoken.method == BUILT_IN else ())
            yield from changes.apply(ledger, memory, verdicts)


def store_memory(
    ledger: Ledger,
    candidate: MemoryCandidate,
    finding: Finding,
    spoken: Memory,
    verdicts: Verdicts,
    changed: Sequence[Verdict],
) -> tuple[str, Memory | None]:
    """Returns what became of the candidate, for the job's counts, and the memory that now says it."""
    if holds_secret(candidate.text) or holds_secret(candidate.quote):
        return DROPPED, None
    memory = copy(spoken)
    memory.id, memory.text, memory.kind = uuid4(), candidate.text, candidate.kind
    memory.severity, memory.confidence = candidate.severity, candidate.confidence
    memory.status = Status.ACCEPTED if candidate.confidence >= CONFIDENT else Status.PENDING
    if candidate.kind != Kind.EVENT:
        memory.happened_on = None
    if _holds_everywhere(candidate, finding.heard):
        memory.data_source, memory.project_id = "", None
    sources = []
    if finding.question:
        asked, words = finding.question
        sources.append(MemorySource(message=asked, quote=words, at=asked.at, speaker=asked.speaker, is_context=True))
    sources.append(MemorySource(message=finding.message, quote=candidate.quote, at=memory.at, speaker=memory.speaker))
    twin = _named(candidate.restates, memory) or (None if changed else changes.restated(memory, verdicts))
    if twin and statements.corrects(statements.read(memory.text), statements.read(twin.text)):
        twin = None
    # News of a muted matter is muted too.
    category = next((each.memory.category.name for each in changed if each.memory.category.muted), candidate.category)
    stored = storing.store(ledger, memory, sources, reason=MemoryChange.Reason.LEARNED, category=category, twin=twin)
    if stored is not memory:
        return "restated" if stored else DROPPED, stored
    if corrected := _named(candidate.supersedes, memory):
        corrections.resolve(ledger, memory, corrected)
    return "learned", memory


def _correcting_event(
    event: Memory, candidate: MemoryCandidate, finding: Finding, spoken: Memory
) -> tuple[MemoryCandidate, Finding, Memory]:
    """A correction such as "Sorry, it was £65" says neither what happened nor when. It takes both from the event."""
    corrected, told = copy(spoken), event.sources.exclude(message=None).first()
    is_dated = events.day_of(spoken, candidate.text) != events.day_of(spoken)
    corrected.happened_on = events.day_of(spoken, candidate.text) if is_dated else event.happened_on
    if finding.question is None:
        candidate = replace(candidate, text=f"{event.text} — {candidate.text}")
        # An edit may have taken words out, which the quote still has.
        if told and told.message and not event.history.exclude(text=event.text).exists():
            finding = replace(finding, question=(told.message, told.quote))
    return replace(candidate, kind=Kind.EVENT), finding, corrected


def _holds_everywhere(candidate: MemoryCandidate, heard: Heard) -> bool:
    """Moving house is a fact about the person even when it is told as a milestone."""
    statement = statements.read(candidate.text)
    is_fact_about_person = statement.is_biographical or (candidate.kind == Kind.FACT and statement.is_about_speaker)
    return candidate.kind == Kind.PREFERENCE or (
        candidate.kind != Kind.EVENT and (is_fact_about_person or heard.is_about_user)
    )


def _named(memory_id: str | None, memory: Memory) -> Memory | None:
    """Returns the memory that the language model named, if it is in force and comparable with this one."""
    found = Memory.objects.filter(id=memory_id, status=Status.ACCEPTED).first() if memory_id else None
    return found if found and matching.are_comparable(memory, found) else None
