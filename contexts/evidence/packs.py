"""Builds the pack that a round returns: its hits, why it stopped, and what it did not cover."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from uuid import UUID

from django.utils.translation import gettext as _

from contexts.evidence import runs
from contexts.evidence.candidates import FILTER, LIKELY, REVERSAL, Candidate, Inquiry, Judged, Verdict
from contexts.evidence.models import RUN_BYTES, RUN_REQUESTS, RUN_ROUNDS
from contexts.evidence.reversals import Undoings
from contexts.evidence.rounds import Round
from reflection.reader import loading

_MOST_LATER = 5


@dataclass(frozen=True)
class EvidenceHit:
    passage: Candidate
    verdict: Verdict
    later: Sequence["EvidenceHit"] = ()

    @property
    def proposal(self) -> Candidate | None:
        """Of a long message, this is the end, which is what a reply answers."""
        found = self.verdict.proposal_of(self.passage)
        return found and (found.ending or found)


@dataclass(frozen=True)
class Plan:
    candidates: int
    skipped: int
    bytes: int
    requests: int
    prompt: str


@dataclass(frozen=True)
class Remaining:
    rounds: int
    requests: int
    input_bytes: int


@dataclass(frozen=True)
class Summary:
    evaluated: int
    reused: int
    skipped: int
    matched: int
    requests: int
    input_bytes: int
    rounds: int
    judge: str
    stopped_early: bool
    remaining: Remaining


@dataclass(frozen=True)
class Pack:
    run: UUID | None
    summary: Summary
    degraded: bool
    hits: Sequence[EvidenceHit] = ()
    gaps: Sequence[str] = ()
    stop_reason: str | None = None
    confirmed: bool | None = None
    plan: Plan | None = None


def matches(judged: Sequence[Judged], *, threshold: float, invert: bool) -> list[Judged]:
    """Returns the matches, best first. A long text is as good as its best piece."""
    best: dict[str, Judged] = {}
    for candidate, verdict in sorted(judged, key=lambda pair: -pair[1].score):
        best.setdefault(candidate.id, (candidate, verdict))
    return [pair for pair in best.values() if (pair[1].score >= threshold) != invert]


def is_confirmed(inquiry: Inquiry, found: Sequence[Judged]) -> bool | None:
    """Returns None if the question doesn't ask for an approval."""
    return any(verdict.confirms for _candidate, verdict in found) if inquiry.asks_approval else None


def report_plan(current: Round, *, is_saved: bool, degraded: bool) -> Pack:
    batches, judge = current.planned.batches, current.judge
    count = sum(map(len, batches))
    plan = Plan(
        candidates=count,
        skipped=len(current.waiting) - count,
        bytes=current.planned.bytes,
        requests=len(batches) if judge.sends_requests else 0,
        prompt=judge.prompt(batches[0] if batches else []),
    )
    return Pack(current.run.id if is_saved else None, _summary(current, plan.skipped, matched=0), degraded, plan=plan)


def report(
    current: Round, found: Sequence[Judged], undoings: Undoings, *, shown: int | None, degraded: bool, has_model: bool
) -> Pack:
    confirmed = is_confirmed(current.judge.inquiry, found)
    # The approval that was asked about leads, so that `top` never drops it.
    ranked = sorted(found, key=lambda hit: not (confirmed and hit[1].confirms))
    gaps = list(_gaps(current, found, degraded=degraded))
    if not current.run.failed:
        gaps += _approval_gaps(found, undoings, confirmed=confirmed, has_model=has_model)
    return Pack(
        current.run.id if runs.is_kept(current.run) else None,
        _summary(current, len(current.waiting), matched=len(found)),
        degraded or not (has_model or loading.is_off()),
        hits=[_with_later(hit, current.judged, undoings) for hit in ranked[:shown]],
        gaps=gaps,
        stop_reason=_stop_reason(current, is_found=bool(found) and confirmed is not False),
        confirmed=confirmed,
    )


def _summary(current: Round, skipped: int, *, matched: int) -> Summary:
    run = current.run
    left = Remaining(RUN_ROUNDS - run.rounds, RUN_REQUESTS - run.requests, RUN_BYTES - run.input_bytes)
    return Summary(
        evaluated=current.evaluated,
        reused=len(current.judged) - current.evaluated,
        skipped=skipped,
        matched=matched,
        requests=current.budget.requests,
        input_bytes=current.budget.input_bytes,
        rounds=run.rounds,
        judge=current.judge.name,
        stopped_early=current.stopped_early,
        remaining=Remaining(0, 0, 0) if run.failed or (run.rounds and not runs.is_kept(run)) else left,
    )


def _stop_reason(current: Round, *, is_found: bool) -> str:
    if current.run.failed:
        return "error"
    if current.refused or (not current.stopped_early and _is_cut_short(current)):
        return "budget"
    return "sufficient" if is_found else "no_leads"


def _is_cut_short(current: Round) -> bool:
    """A search's tail is mostly unrelated. To a filter, or among the caller's own records, every candidate counts."""
    all_count = current.judge.inquiry.task == FILTER or not current.judged
    return any(all_count or each.origin == "record" or each.lead >= LIKELY for each in current.waiting)


def _gaps(current: Round, found: Sequence[Judged], *, degraded: bool) -> Iterator[str]:
    unread = {"count": len(current.waiting)}
    if current.run.failed:
        yield current.error or _("A round of this run failed.")
        yield _("The run has ended on an error. What is missing from the pack may still exist.")
        return
    if degraded:
        yield _(
            "Search is degraded: the embedder or reranker is down or behind, so what is stored in other words may be "
            "missing."
        )
    if current.refused:
        yield _("The run has used its %(count)s rounds, so nothing more was judged.") % {"count": RUN_ROUNDS}
    elif current.stopped_early:
        yield _("Stopped early, with enough matches. Candidates not judged: %(count)s.") % unread
    elif _is_cut_short(current):
        yield _("The round reached a limit. Candidates not judged: %(count)s.") % unread
    if not found:
        yield _("Nothing matched within the scope searched.")
    elif all(candidate.weaker_than_source for candidate, _verdict in found):
        yield _("Only memories or summaries matched, and no original words.")


def _approval_gaps(
    found: Sequence[Judged], undoings: Undoings, *, confirmed: bool | None, has_model: bool
) -> Iterator[str]:
    if not has_model:
        yield _("The built-in judge's model is off or missing, so approvals and reversals were not checked.")
    elif undoings.unfollowed:
        yield _("Approvals that were not searched for a reversal: %(count)s.") % {"count": undoings.unfollowed}
    if confirmed is False:
        yield _("No approval of this was found.")
    elif confirmed and all(hit[0].id in undoings.by_hit for hit in found if hit[1].confirms):
        yield _("The approval may have been taken back later.")


def _with_later(hit: Judged, judged: Sequence[Judged], undoings: Undoings) -> EvidenceHit:
    """What contradicts a hit goes with it, whatever `top` and `threshold` leave out."""
    successors = {pair[0].id: pair for pair in judged if pair[0].id == hit[0].superseded_by}
    later = sorted(
        (successors | undoings.by_hit.get(hit[0].id, {})).values(), key=lambda pair: -pair[1].checks[REVERSAL]
    )
    return EvidenceHit(*hit, [EvidenceHit(*pair) for pair in later[:_MOST_LATER]])
