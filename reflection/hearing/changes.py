"""Carries out the verdicts on memories. The ledger is open, and whatever changed since it was judged is left alone."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import replace

from memory.language import statements
from memory.language.dates import find_periods
from memory.memories import corrections, storing
from memory.memories.corrections import ENDS
from memory.memories.ledger import Ledger
from memory.memories.models import Memory, MemoryChange, MemorySource
from reflection.hearing.judging import DOUBTS, Verdict, Verdicts

Reason, Status = MemoryChange.Reason, Memory.Status

SAME = 0.8
# The patterns end a memory at once. The judge undoes that only when a change is less likely than this.
PATTERN_WAS_WRONG = 0.03
_PLACE = ("data_source", "project_id", "happened_on")
_INHERITED = "kind severity method confidence kept at restated_at speaker own author_id data_source project_id metadata"


def changed_by(verdicts: Verdicts) -> list[Verdict]:
    """Returns the verdicts that end or doubt a memory, the surest first."""
    found = [each for each in _still_standing(verdicts.earlier) if each.changed >= DOUBTS]
    return sorted(found, key=lambda each: -each.changed)


def restated(said: Memory, verdicts: Verdicts) -> Memory | None:
    """Returns the memory that says the same in other words. A number or a name that it lacks is news."""
    for each in _still_standing(verdict for verdict in verdicts.earlier if verdict.bearing.same >= SAME):
        is_here = all(getattr(each.memory, name) == getattr(said, name) for name in _PLACE)
        names = [word for word in re.findall(r"\w+", said.text)[1:] if word[0].isupper() and word != "I"]
        details = [*names, *re.findall(r"\d+", said.text)]
        # A retelling may name the day of an event differently, or give its amount at last.
        if said.happened_on:
            details = _figures(said) if _figures(each.memory) else []
        if is_here and all(detail.lower() in each.memory.text.lower() for detail in details):
            return each.memory
    return None


def _figures(event: Memory) -> list[str]:
    text = event.text
    for day in find_periods(text, event.at):
        text = text.replace(day.text, " ")
    return re.findall(r"\d+", text)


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
        if each.changed >= DOUBTS or each.bearing.same >= SAME:
            as_judged = Memory.objects.filter(id=each.memory.id, text=each.memory.text, status=Status.ACCEPTED)
            if current := as_judged.first():
                yield replace(each, memory=current)
