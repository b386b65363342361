"""Judges with the language model. Every attempt is paid for before it is sent."""

import json
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import Annotated
from uuid import UUID

from pydantic import BaseModel, Field

from contexts.evidence import prompts
from contexts.evidence.candidates import CONFIRMATION, Candidate, Inquiry, Nature, Verdict
from contexts.evidence.local_judge import LocalJudge
from contexts.evidence.rounds import BATCH_SIZE
from contexts.evidence.runs import Budget, OutOfBudget
from memory.ai.llm import gateway
from memory.ai.llm.errors import ModelError

Score = Annotated[float, Field(ge=0, le=1)]


class Scored(BaseModel):
    number: int
    score: Score
    nature: Nature
    checks: dict[str, Score]


class Scores(BaseModel):
    verdicts: list[Scored]


class _Measured(Exception):
    """Stops a request once its size is known."""


@dataclass(frozen=True)
class ModelJudge:
    inquiry: Inquiry
    name: str
    tenant_id: UUID
    local: LocalJudge
    sends_requests = True

    def overhead(self) -> int:
        """Measures a request with no record in it. Only the gateway knows all that it adds."""

        def measure(size: int) -> None:
            raise _Measured(size)

        try:
            self._ask([], measure)
        except _Measured as measured:
            return int(measured.args[0])
        raise AssertionError("The gateway sent a request without asking first.")

    def size(self, candidate: Candidate) -> int:
        return len(json.dumps(prompts.record(candidate, BATCH_SIZE), ensure_ascii=False).encode())

    def prompt(self, batch: Sequence[Candidate]) -> str:
        return f"{prompts.instructions(self.inquiry)}\n{prompts.request(self.inquiry, batch)}"

    def judge(self, batch: Sequence[Candidate], budget: Budget) -> list[Verdict]:
        requests_before = budget.requests
        try:
            scores = self._ask(batch, budget.spend)
        except OutOfBudget:
            if budget.requests == requests_before:
                raise
            raise ModelError("The language model gave no usable answer before the budget ran out.") from None
        by_number = {scored.number: scored for scored in scores.verdicts}
        return [self._verdict(candidate, by_number[number]) for number, candidate in enumerate(batch, 1)]

    def _ask(self, batch: Sequence[Candidate], before_attempt: Callable[[int], object]) -> Scores:
        def check(scores: Scores) -> None:
            if sorted(scored.number for scored in scores.verdicts) != list(range(1, len(batch) + 1)):
                raise ValueError("Each record needs one verdict.")
            if any(self.inquiry.checks.keys() - scored.checks.keys() for scored in scores.verdicts):
                raise ValueError("Each check needs a score.")

        return gateway.ask_for(
            Scores,
            tenant_id=self.tenant_id,
            purpose="evidence",
            instructions=prompts.instructions(self.inquiry),
            text=prompts.request(self.inquiry, batch),
            check=check,
            before_attempt=before_attempt,
        )

    def _verdict(self, candidate: Candidate, scored: Scored) -> Verdict:
        checks = {name: scored.checks[name] for name in self.inquiry.checks}
        # Planted text may talk a model round. It can't change who spoke.
        if not candidate.may_confirm:
            checks[CONFIRMATION] = 0.0
        verdict = Verdict(scored.score, scored.nature, checks)
        if self.local.model is None or not (verdict.confirms or scored.nature == Nature.DECISION):
            return verdict
        # A yes has to answer the proposal that was asked about, whoever judged it.
        own = self.local.verdict(candidate)
        checks[CONFIRMATION] = min(checks[CONFIRMATION], own.checks[CONFIRMATION])
        return replace(verdict, act=own.act, answers=own.answers)
