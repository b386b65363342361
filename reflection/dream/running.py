"""Carries a run forward. Each change is one transaction, so a run may be killed anywhere and simply goes on."""

import time
from collections import Counter

from django.utils import timezone

from memory.ai.llm.errors import Misconfigured
from memory.memories.ledger import Ledger, open_ledger
from memory.memories.models import Memory, MemoryChange
from reflection.dream import conflicts, drafting, planning, results
from reflection.dream.drafting import Draft
from reflection.dream.models import Dream, DreamChange, DreamSource
from reflection.lifecycle import abridging, ageing, rules
from reflection.lifecycle.thresholds import limits_of

Action, Outcome = DreamChange.Action, DreamChange.Outcome
Reason, Stage = MemoryChange.Reason, Memory.Stage

JOB = "consolidate"
SLICE_SECONDS = 3.0


def advance(dream: Dream, counts: Counter[str]) -> None:
    """Works for a few seconds, or until the run has finished."""
    deadline = time.monotonic() + SLICE_SECONDS
    if dream.status == Dream.Status.QUEUED:
        _plan(dream, counts)
    while True:
        if dream.undone_at and (change := dream.log.filter(outcome=Outcome.APPLIED).last()):
            _undo(dream, change, counts)
        elif not dream.undone_at and (change := dream.log.filter(outcome=Outcome.WAITING).first()):
            try:
                _carry_out(dream, change, counts)
            except Misconfigured as error:
                return _finish(dream, error=error.message)
        else:
            return _finish(dream)
        if time.monotonic() > deadline:
            return None


def _plan(dream: Dream, counts: Counter[str]) -> None:
    if dream.trigger == Dream.Trigger.TIDY and not dream.dry_run:
        while ageing.age(dream.space, counts, seconds=SLICE_SECONDS):
            pass
    planning.record_steps(dream, planning.choose_steps(dream))


def _carry_out(dream: Dream, change: DreamChange, counts: Counter[str]) -> None:
    written = None
    if before := _unchanged_sources(dream, change, lock=False):
        if change.action == Action.COMPRESS:
            written = Draft(Memory.Method.BUILTIN, abridging.key_summary(before[0].text))
        elif not (contested := conflicts.contested(before)):
            written = drafting.draft(before, tenant_id=dream.space.tenant_id)
        elif len(before) - len(contested) < 2:
            written = Draft(Memory.Method.BUILTIN, fault=DreamChange.Fault.CONFLICT)
        else:  # The others can still be merged.
            planning.split_off(change, contested)
            return
    with open_ledger(dream.space) as ledger:
        if not DreamChange.objects.filter(id=change.id, outcome=Outcome.WAITING).exists():
            return
        sources = _unchanged_sources(dream, change, lock=True)
        if written is None or sources != before:
            # The draft may hold words that were erased while it was being written.
            change.outcome, change.fault = Outcome.SKIPPED, DreamChange.Fault.CHANGED
        else:
            change.method, change.text, change.fault = written.method, written.text, written.fault
            passed = Outcome.PROPOSED if dream.dry_run else Outcome.APPLIED
            change.outcome = Outcome.REFUSED if written.fault else passed
            if change.outcome == Outcome.APPLIED:
                _apply(ledger, change, sources, written)
        change.save()
    counts[str(change.outcome)] += 1


def _unchanged_sources(dream: Dream, change: DreamChange, *, lock: bool) -> list[Memory]:
    """Returns [] if a source has changed or become protected since planning. A recall takes no ledger, hence `lock`."""
    versions = dict(change.sources.values_list("memory_id", "version"))
    rows = Memory.objects.filter(id__in=versions).select_related("author").order_by("at", "id")
    memories = list(rows.select_for_update(of=["self"], no_key=True) if lock else rows)
    limits, now = limits_of(dream.space_id), timezone.now()
    if len(memories) < (2 if change.action == Action.MERGE else 1):
        return []
    if change.action == Action.MERGE and rows.filter(planning.in_doubt()).exists():
        return []  # Raising a doubt gives the later words no new version.
    is_stale = any(each.version != versions[each.id] or rules.is_protected(each, limits, now) for each in memories)
    return [] if is_stale else memories


def _apply(ledger: Ledger, change: DreamChange, sources: list[Memory], written: Draft) -> None:
    if change.action == Action.MERGE:
        change.result = results.create_result(ledger, sources, written.text, written.fuller)
    else:
        ageing.move(ledger, sources[0], Stage.COMPRESSED, Reason.COMPRESSED)


def _undo(dream: Dream, change: DreamChange, counts: Counter[str]) -> None:
    with open_ledger(dream.space) as ledger:
        if not DreamChange.objects.filter(id=change.id, outcome=Outcome.APPLIED).update(outcome=Outcome.UNDONE):
            return
        change.refresh_from_db()
        if change.action == Action.COMPRESS:
            still = DreamSource.objects.filter(memory__stage__in=results.REDUCED, memory__distilled_into=None)
            for source in still.filter(change=change):
                ageing.move(ledger, source.memory, source.stage, Reason.UNDONE, staged_at=source.staged_at)
        elif result := change.result:
            results.undo_merge(ledger, result)
    counts[Outcome.UNDONE.value] += 1


def _finish(dream: Dream, *, error: str = "") -> None:
    with open_ledger(dream.space):
        if not Dream.objects.filter(id=dream.id, undone_at=dream.undone_at).exists():
            return  # Someone has asked to undo it meanwhile.
        dream.log.filter(outcome=Outcome.WAITING).update(outcome=Outcome.SKIPPED)
        chosen = DreamSource.objects.filter(change__dream=dream).values("memory")
        Memory.objects.filter(id__in=chosen, stage=Stage.DREAM).update(stage=Stage.ARCHIVED)
        dream.status = Dream.Status.FAILED if error else Dream.Status.DONE
        dream.error, dream.finished_at = error, timezone.now()
        dream.save(update_fields=["status", "error", "finished_at"])
        ageing.record_counts(dream.space)
