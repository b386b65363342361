"""One round of a run: what is already scored, what fits the budget, and the scoring itself."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Protocol

from contexts.evidence import planning, runs
from contexts.evidence.candidates import Candidate, Inquiry, Judged, Verdict
from contexts.evidence.models import ROUND_BYTES, ROUND_REQUESTS, RUN_BYTES, RUN_REQUESTS, RUN_ROUNDS, EvidenceRun
from memory.core.errors import Unavailable


class Judge(Protocol):
    @property
    def inquiry(self) -> Inquiry: ...
    @property
    def name(self) -> str: ...
    @property
    def sends_requests(self) -> bool: ...
    def overhead(self) -> int: ...
    def size(self, candidate: Candidate) -> int: ...
    def prompt(self, batch: Sequence[Candidate]) -> str: ...
    def judge(self, batch: Sequence[Candidate], purse: runs.Purse) -> list[Verdict]: ...


@dataclass
class Round:
    run: EvidenceRun
    judge: Judge
    purse: runs.Purse
    planned: planning.Batches
    judged: list[Judged]
    waiting: list[Candidate]
    evaluated: int = 0
    refused: bool = False  # The run had no round left to give.
    stopped_early: bool = False
    error: str = ""


def prepare(
    run: EvidenceRun,
    judge: Judge,
    candidates: Sequence[Candidate],
    *,
    max_candidates: int,
    max_requests: int,
    max_input_bytes: int,
) -> Round:
    """Spends nothing."""
    judged, waiting = [], []
    for candidate in candidates:
        if run.verdicts and (verdict := runs.recall_verdict(run, judge.inquiry, _key(run, judge, candidate))):
            judged.append((candidate, verdict))
        else:
            waiting.append(candidate)
    purse = runs.Purse(
        run,
        max_requests=min(max_requests, ROUND_REQUESTS, RUN_REQUESTS - run.requests),
        max_bytes=min(max_input_bytes, ROUND_BYTES, RUN_BYTES - run.input_bytes),
    )
    planned = planning.fit(
        [] if run.failed or run.rounds >= RUN_ROUNDS else waiting,
        size=judge.size,
        overhead=judge.overhead(),
        max_candidates=max_candidates,
        max_batches=purse.max_requests if judge.sends_requests else max_candidates,
        max_bytes=purse.max_bytes,
    )
    return Round(run, judge, purse, planned, judged, waiting)


def play(current: Round, *, is_enough: Callable[[Sequence[Judged]], bool]) -> None:
    if not runs.begin_round(current.run, costs_money=current.judge.sends_requests):
        current.refused = True
        return
    try:
        for batch in current.planned.batches:
            if is_enough(current.judged):
                current.stopped_early = True
                break
            _score(current, batch)
    except runs.OutOfBudget:
        pass
    except Unavailable as error:
        current.error = error.message
        runs.fail(current.run)
    except Exception:
        runs.fail(current.run)
        raise


def _score(current: Round, batch: Sequence[Candidate]) -> None:
    run, judge = current.run, current.judge
    scored = list(zip(batch, map(_rounded, judge.judge(batch, current.purse)), strict=True))
    runs.keep_verdicts(run, judge.inquiry, {_key(run, judge, candidate): verdict for candidate, verdict in scored})
    current.judged += scored
    current.evaluated += len(batch)
    done = set(map(id, batch))
    current.waiting = [candidate for candidate in current.waiting if id(candidate) not in done]


def _rounded(verdict: Verdict) -> Verdict:
    checks = {name: round(score, 4) for name, score in verdict.checks.items()}
    return Verdict(round(verdict.score, 4), verdict.nature, checks)


def _key(run: EvidenceRun, judge: Judge, candidate: Candidate) -> str:
    return runs.digest(run, judge.inquiry, judge.name, candidate)
