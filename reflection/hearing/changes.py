"""Carries out the verdicts on memories. The ledger is open, and whatever changed since it was judged is left alone."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import replace

from memory.language import statements
from memory.memories import corrections, storing
from memory.memories.corrections import ENDS
from memory.memories.ledger import Ledger
from memory.memories.models import Memory, MemoryChange, MemorySource
from reflection.hearing.judging import DOUBTS, Verdict, Verdicts
from reflection.hearing.retellings import SAME, retells

Reason, Status = MemoryChange.Reason, Memory.Status

# The patterns end a memory at once. The judge undoes that only when a change is less likely than this.
PATTERN_WAS_WRONG = 0.03
_INHERITED = "kind severity method confidence kept at restated_at speaker own author_id data_source project_id metadata"


def changed_by(verdicts: Verdicts) -> list[Verdict]:
    """Returns the verdicts that end or doubt a memory, the surest first."""
    found = _still_standing(each for each in verdicts.earlier if each.changed >= DOUBTS)
    return sorted(found, key=lambda each: -each.changed)


def restated(said: Memory, verdicts: Verdicts) -> Memory | None:
    """Returns the memory that says the same in other words."""
    for each in _still_standing(verdict for verdict in verdicts.earlier if _says_the_same(said, verdict)):
        if (each.memory.data_source, each.memory.project_id) == (said.data_source, said.project_id):
            return each.memory
    return None


def _says_the_same(said: Memory, verdict: Verdict) -> bool:
    """A number or a name that the memory lacks is news."""
    if said.happened_on or verdict.memory.happened_on:
        return bool(said.happened_on and verdict.memory.happened_on) and retells(said, verdict.memory, verdict.bearing)
    names = [word for word in re.findall(r"\w+", said.text)[1:] if word[0].isupper() and word != "I"]
    details = [*names, *re.findall(r"\d+", said.text)]
    return verdict.bearing.same >= SAME and all(detail.lower() in verdict.memory.text.lower() for detail in details)


def apply(ledger: Ledger, said: Memory, verdicts: Verdicts, *, may_end: bool = True) -> Iterator[str]:
    """`said` is stored by now. Yields what happened, for the job's counts."""
    for verdict in changed_by(verdicts):
        yield from _change(ledger, verdict, by=said, may_end=may_end)
    for newer, verdict in sorted(verdicts.later, key=lambda each: each[0].last_said_at):
        current = Memory.objects.filter(id=newer.id, text=newer.text, status=Status.ACCEPTED).first()
        if current and said.status == Status.ACCEPTED and verdict.changed >= DOUBTS:
            yield from _change(ledger, replace(verdict, memory=said), by=current, may_end=may_end)


def undo_wrong_patterns(ledger: Ledger, said: Memory, verdicts: Iterable[Verdict]) -> None:
    unlikely = [each.memory.id for each in verdicts if each.changed < PATTERN_WAS_WRONG]
    for ended in said.supersedes.filter(id__in=unlikely, status=Status.SUPERSEDED) if unlikely else ():
        if statements.corrects(statements.read(said.text), statements.read(ended.text)):
            corrections.overrule(ledger, ended)


def _change(ledger: Ledger, verdict: Verdict, *, by: Memory, may_end: bool) -> Iterator[str]:
    memory = verdict.memory
    if memory == by or by.status in (Status.TRASHED, Status.REJECTED) or corrections.is_overruled(memory, by):
        return
    # A teammate's memory is ended only by a review.
    may_end = may_end and by.status != Status.PENDING and (not by.own or memory.author_id == by.author_id)
    if verdict.changed < ENDS or not may_end:
        corrections.doubt(ledger, memory, by=by, chance=verdict.changed)
        yield "doubted"
        return
    corrections.supersede(ledger, memory, by=by)
    keep_spared(ledger, verdict)
    yield "ended"


def keep_spared(ledger: Ledger, verdict: Verdict) -> None:
    for text in verdict.spared:
        _keep_part(ledger, verdict.memory, text)


def _keep_part(ledger: Ledger, whole: Memory, text: str) -> None:
    part = Memory(space=ledger.space, text=text, **{name: getattr(whole, name) for name in _INHERITED.split()})
    sources = [
        MemorySource(message_id=each.message_id, quote=_within(each.quote, text), at=each.at, speaker=each.speaker)
        for each in whole.sources.filter(is_context=False)
    ]
    storing.store(ledger, part, sources, reason=Reason.SPLIT, category=whole.category.name)


def _within(quote: str, text: str) -> str:
    start = quote.lower().find(text.lower())
    return quote[start : start + len(text)] if start >= 0 else quote


def _still_standing(verdicts: Iterable[Verdict]) -> Iterator[Verdict]:
    for each in verdicts:
        if current := Memory.objects.filter(id=each.memory.id, text=each.memory.text, status=Status.ACCEPTED).first():
            yield replace(each, memory=current)
