"""What a round tells its caller: the pack, why it stopped, and what it did not cover."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from uuid import UUID

from django.utils.translation import gettext as _

from contexts.evidence import packs, runs
from contexts.evidence.candidates import FILTER, LIKELY, Judged
from contexts.evidence.cues import plain, says
from contexts.evidence.models import RUN_BYTES, RUN_REQUESTS, RUN_ROUNDS
from contexts.evidence.rounds import Round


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
    hits: Sequence[packs.EvidenceHit] = ()
    gaps: Sequence[str] = ()
    stop_reason: str | None = None
    plan: Plan | None = None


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


def report(current: Round, matches: Sequence[Judged], *, shown: int | None, degraded: bool) -> Pack:
    return Pack(
        current.run.id if runs.is_kept(current.run) else None,
        _summary(current, len(current.waiting), matched=len(matches)),
        degraded,
        hits=packs.with_later(matches[:shown], current.judged),
        gaps=list(_gaps(current, matches, degraded=degraded)),
        stop_reason=_stop_reason(current, matches),
    )


def _summary(current: Round, skipped: int, *, matched: int) -> Summary:
    run = current.run
    left = Remaining(RUN_ROUNDS - run.rounds, RUN_REQUESTS - run.requests, RUN_BYTES - run.input_bytes)
    return Summary(
        evaluated=current.evaluated,
        reused=len(current.judged) - current.evaluated,
        skipped=skipped,
        matched=matched,
        requests=current.purse.requests,
        input_bytes=current.purse.input_bytes,
        rounds=run.rounds,
        judge=current.judge.name,
        stopped_early=current.stopped_early,
        remaining=Remaining(0, 0, 0) if run.failed or (run.rounds and not runs.is_kept(run)) else left,
    )


def _open_leads(current: Round) -> int:
    """A search's tail is mostly unrelated. To a filter, or among the caller's own records, every candidate counts."""
    all_count = current.judge.inquiry.task == FILTER
    return sum(all_count or each.origin == "record" or each.lead >= LIKELY for each in current.waiting)


def _stop_reason(current: Round, matches: Sequence[Judged]) -> str:
    if current.run.failed:
        return "error"
    if current.refused or (not current.stopped_early and _is_cut_short(current)):
        return "budget"
    return "sufficient" if matches else "no_leads"


def _is_cut_short(current: Round) -> bool:
    return bool(_open_leads(current) or (current.waiting and not current.judged))


def _gaps(current: Round, matches: Sequence[Judged], *, degraded: bool) -> Iterator[str]:
    unread = {"count": len(current.waiting)}
    if current.run.failed:
        yield current.error or _("Another round of this run failed.")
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
    if not matches:
        yield _("Nothing matched within the scope searched.")
    elif all(candidate.weaker_than_source for candidate, _verdict in matches):
        yield _("Only memories or summaries matched, and no original words.")
    if matches and says("asks_approval", plain(current.judge.inquiry.question)) and not packs.is_confirmed(matches):
        yield _("No explicit yes from the user was found.")
