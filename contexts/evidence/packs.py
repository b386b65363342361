"""Builds the pack that a round returns: its hits, why it stopped, and what it did not cover."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from uuid import UUID

from django.utils.translation import gettext as _

from contexts.evidence import runs
from contexts.evidence.candidates import CONFIRMATION, FILTER, LIKELY, REVERSAL, Candidate, Judged, Verdict
from contexts.evidence.cues import plain, says, topic_terms
from contexts.evidence.models import RUN_BYTES, RUN_REQUESTS, RUN_ROUNDS
from contexts.evidence.rounds import Round
from contexts.evidence.stances import stance_of

_MOST_LATER = 5


@dataclass(frozen=True)
class EvidenceHit:
    passage: Candidate
    verdict: Verdict
    later: Sequence["EvidenceHit"] = ()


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
    plan: Plan | None = None


def matches(judged: Sequence[Judged], *, threshold: float, invert: bool) -> list[Judged]:
    """Returns the matches, best first. A long text is as good as its best piece."""
    best: dict[str, Judged] = {}
    for candidate, verdict in sorted(judged, key=lambda pair: -pair[1].score):
        best.setdefault(candidate.id, (candidate, verdict))
    return [pair for pair in best.values() if (pair[1].score >= threshold) != invert]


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


def report(current: Round, found: Sequence[Judged], *, shown: int | None, degraded: bool) -> Pack:
    return Pack(
        current.run.id if runs.is_kept(current.run) else None,
        _summary(current, len(current.waiting), matched=len(found)),
        degraded,
        hits=_with_later(found[:shown], current.judged),
        gaps=list(_gaps(current, found, degraded=degraded)),
        stop_reason=_stop_reason(current, found),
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


def _stop_reason(current: Round, found: Sequence[Judged]) -> str:
    if current.run.failed:
        return "error"
    if current.refused or (not current.stopped_early and _is_cut_short(current)):
        return "budget"
    return "sufficient" if found else "no_leads"


def _is_cut_short(current: Round) -> bool:
    """A search's tail is mostly unrelated. To a filter, or among the caller's own records, every candidate counts."""
    all_count = current.judge.inquiry.task == FILTER or not current.judged
    return any(all_count or each.origin == "record" or each.lead >= LIKELY for each in current.waiting)


def _gaps(current: Round, found: Sequence[Judged], *, degraded: bool) -> Iterator[str]:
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
    if not found:
        yield _("Nothing matched within the scope searched.")
    elif all(candidate.weaker_than_source for candidate, _verdict in found):
        yield _("Only memories or summaries matched, and no original words.")
    is_confirmed = any(verdict.checks[CONFIRMATION] >= LIKELY for _candidate, verdict in found)
    if found and says("asks_approval", plain(current.judge.inquiry.question)) and not is_confirmed:
        yield _("No explicit yes from the user was found.")


def _with_later(shown: Sequence[Judged], judged: Sequence[Judged]) -> list[EvidenceHit]:
    """What contradicts a hit goes with it, whatever `top` and `threshold` leave out."""
    doubts = [pair for pair in judged if _casts_doubt(*pair)]
    hits = []
    for candidate, verdict in shown:
        later = [pair for pair in judged if pair[0].id == candidate.superseded_by]
        later += [pair for pair in doubts if pair not in later and _follows(pair[0], candidate)]
        later.sort(key=lambda pair: -pair[1].checks[REVERSAL])
        hits.append(EvidenceHit(candidate, verdict, [EvidenceHit(*pair) for pair in later[:_MOST_LATER]]))
    return hits


def _casts_doubt(candidate: Candidate, verdict: Verdict) -> bool:
    if verdict.checks[REVERSAL] >= LIKELY:
        return True
    if verdict.score < LIKELY:
        return False
    stance = stance_of(candidate)
    return stance.refuses or (stance.corrects and stance.confirmation < LIKELY)


def _follows(later: Candidate, earlier: Candidate) -> bool:
    if later.id == earlier.id or earlier.id in later.sources:
        return False
    if later.thread and later.thread == earlier.thread:
        return later.sequence > earlier.sequence
    if later.at and earlier.at:
        is_later = later.at > earlier.at
    else:
        is_later = later.origin == "record" and later.path == earlier.path and later.sequence > earlier.sequence
    return is_later and bool(_subject(later) & _subject(earlier))


def _subject(candidate: Candidate) -> frozenset[str]:
    return topic_terms("\n".join([*(turn.text for turn in candidate.before[-2:]), candidate.excerpt]))
