"""Plays one round of a run: reuses earlier scores, fits the other candidates to the budget, and scores them."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Protocol

from django.utils.crypto import salted_hmac

from contexts.evidence import prompts, runs
from contexts.evidence.candidates import Candidate, Inquiry, Judged, Verdict
from contexts.evidence.models import ROUND_BYTES, ROUND_REQUESTS, RUN_BYTES, RUN_REQUESTS, RUN_ROUNDS, EvidenceRun
from memory.core.errors import Unavailable

BATCH_SIZE = 12
_BATCH_BYTES = 20_000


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
    def judge(self, batch: Sequence[Candidate], budget: runs.Budget) -> list[Verdict]: ...


@dataclass(frozen=True)
class Batches:
    batches: list[list[Candidate]]
    bytes: int


@dataclass
class Round:
    run: EvidenceRun
    judge: Judge
    budget: runs.Budget
    planned: Batches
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
    """Plans the round without spending anything."""
    judged, waiting = [], []
    for candidate in candidates:
        if run.verdicts and (verdict := runs.recall_verdict(run, judge.inquiry, _key(run, judge, candidate))):
            judged.append((candidate, verdict))
        else:
            waiting.append(candidate)
    budget = runs.Budget(
        run,
        max_requests=min(max_requests, ROUND_REQUESTS, RUN_REQUESTS - run.requests),
        max_bytes=min(max_input_bytes, ROUND_BYTES, RUN_BYTES - run.input_bytes),
    )
    planned = _fit([] if run.failed or run.rounds >= RUN_ROUNDS else waiting, judge, budget, max_candidates)
    return Round(run, judge, budget, planned, judged, waiting)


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


def _fit(candidates: Sequence[Candidate], judge: Judge, budget: runs.Budget, max_candidates: int) -> Batches:
    """Batches candidates in order. One that is too large is skipped, as a verdict on half a text would mislead."""
    overhead, max_batches = judge.overhead(), budget.max_requests if judge.sends_requests else max_candidates
    batches: list[list[Candidate]] = []
    taken = total = in_batch = 0
    for candidate in candidates:
        if taken == max_candidates:
            break
        needs = judge.size(candidate)
        opens = not batches or len(batches[-1]) == BATCH_SIZE or in_batch + needs > _BATCH_BYTES
        cost = needs + overhead * opens
        if total + cost > budget.max_bytes or len(batches) + opens > max_batches:
            continue
        if opens:
            batches.append([])
            in_batch = 0
        batches[-1].append(candidate)
        taken, total, in_batch = taken + 1, total + cost, in_batch + needs
    return Batches(batches, total)


def _score(current: Round, batch: Sequence[Candidate]) -> None:
    run, judge = current.run, current.judge
    scored = list(zip(batch, map(Verdict.rounded, judge.judge(batch, current.budget)), strict=True))
    runs.keep_verdicts(run, judge.inquiry, {_key(run, judge, candidate): verdict for candidate, verdict in scored})
    current.judged += scored
    current.evaluated += len(batch)
    done = set(map(id, batch))
    current.waiting = [candidate for candidate in current.waiting if id(candidate) not in done]


def _key(run: EvidenceRun, judge: Judge, candidate: Candidate) -> str:
    """Hashes all that a verdict rests on. The hash is keyed, so that it can't confirm a guess at erased text."""
    request = prompts.request(judge.inquiry, [candidate])
    before = [(each.id, each.sha256) for each in candidate.before]
    judged = (run.id, judge.name, judge.inquiry.task, candidate.id, candidate.sha256, before, request)
    return salted_hmac("daybook.evidence", repr(judged), algorithm="sha256").hexdigest()[:32]
