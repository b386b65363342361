"""Keeps a run's budget and scores. Each charge is one conditional UPDATE, committed before the work it pays for."""

from collections.abc import Mapping
from contextlib import nullcontext
from dataclasses import dataclass
from uuid import UUID

from django.db.models import F, Func, JSONField, QuerySet, Value
from django.utils import timezone

from contexts.evidence.candidates import Inquiry, Nature, Verdict
from contexts.evidence.models import LIFETIME, RUN_BYTES, RUN_REQUESTS, RUN_ROUNDS, EvidenceRun
from memory.core import disk
from memory.identity import access
from memory.identity.access import Actor, Reference


class OutOfBudget(Exception):
    pass


@dataclass
class Budget:
    """A budget holds what one round may spend, and what it has spent."""

    run: EvidenceRun
    max_requests: int
    max_bytes: int
    requests: int = 0
    input_bytes: int = 0

    def spend(self, size: int, *, requests: int = 1) -> None:
        if self.requests + requests > self.max_requests or self.input_bytes + size > self.max_bytes:
            raise OutOfBudget
        able = _open(self.run.id).filter(requests__lte=RUN_REQUESTS - requests, input_bytes__lte=RUN_BYTES - size)
        charges = {"requests": F("requests") + requests, "input_bytes": F("input_bytes") + size}
        if is_kept(self.run) and not able.update(**charges):
            raise OutOfBudget
        self.requests += requests
        self.input_bytes += size


def get_run(actor: Actor, run_id: Reference) -> EvidenceRun:
    return access.get(EvidenceRun.objects.filter(user=actor.user, created_at__gte=timezone.now() - LIFETIME), run_id)


def is_kept(run: EvidenceRun) -> bool:
    return not run._state.adding


def begin_round(run: EvidenceRun, *, costs_money: bool) -> bool:
    """Saves a new run. On a full disk a run that costs nothing goes unsaved, and has this one round only."""
    if is_kept(run):
        return bool(_open(run.id).filter(rounds__lt=RUN_ROUNDS).update(rounds=F("rounds") + 1))
    run.rounds = 1
    with nullcontext() if costs_money else disk.skipped_if_full():
        run.save()
    return True


def refresh(run: EvidenceRun) -> None:
    if is_kept(run):
        run.refresh_from_db(fields=["rounds", "requests", "input_bytes", "failed"])


def fail(run: EvidenceRun) -> None:
    _open(run.id).update(failed=True)


def recall_verdict(run: EvidenceRun, inquiry: Inquiry, key: str) -> Verdict | None:
    if key not in run.verdicts:
        return None
    score, nature, checks, act, answers = run.verdicts[key]
    return Verdict(score, Nature(nature), dict(zip(inquiry.checks, checks, strict=True)), act, answers)


def keep_verdicts(run: EvidenceRun, inquiry: Inquiry, verdicts: Mapping[str, Verdict]) -> None:
    rows = {
        key: [each.score, each.nature, [each.checks[name] for name in inquiry.checks], each.act, each.answers]
        for key, each in verdicts.items()
    }
    merged = Func(F("verdicts"), Value(rows, JSONField()), function="jsonb_concat", output_field=JSONField())
    if is_kept(run):
        EvidenceRun.objects.filter(id=run.id).update(verdicts=merged)


def delete_expired() -> None:
    EvidenceRun.objects.filter(created_at__lt=timezone.now() - LIFETIME).delete()


def _open(run_id: UUID) -> QuerySet[EvidenceRun]:
    return EvidenceRun.objects.filter(id=run_id, failed=False)
