"""Turns verdicts into hits, each with what came later and may contradict it."""

from collections.abc import Sequence
from dataclasses import dataclass

from contexts.evidence.candidates import CONFIRMATION, LIKELY, REVERSAL, Candidate, Judged, Verdict
from contexts.evidence.cues import topic_terms
from contexts.evidence.stances import stance_of

_MOST_LATER = 5


@dataclass(frozen=True)
class EvidenceHit:
    passage: Candidate
    verdict: Verdict
    later: Sequence["EvidenceHit"] = ()


def matches(judged: Sequence[Judged], *, threshold: float, invert: bool) -> list[Judged]:
    """Best first. A long text is as good as its best piece."""
    best: dict[str, Judged] = {}
    for candidate, verdict in sorted(judged, key=lambda pair: -pair[1].score):
        best.setdefault(candidate.id, (candidate, verdict))
    return [pair for pair in best.values() if (pair[1].score >= threshold) != invert]


def with_later(shown: Sequence[Judged], judged: Sequence[Judged]) -> list[EvidenceHit]:
    """What contradicts a hit goes with it, whatever `top` and `threshold` leave out."""
    doubts = [pair for pair in judged if _casts_doubt(*pair)]
    hits = []
    for candidate, verdict in shown:
        later = [pair for pair in judged if pair[0].id == candidate.superseded_by]
        later += [pair for pair in doubts if pair not in later and _follows(pair[0], candidate)]
        later.sort(key=lambda pair: -pair[1].checks[REVERSAL])
        hits.append(EvidenceHit(candidate, verdict, [EvidenceHit(*pair) for pair in later[:_MOST_LATER]]))
    return hits


def is_confirmed(hits: Sequence[Judged]) -> bool:
    return any(verdict.checks[CONFIRMATION] >= LIKELY for _, verdict in hits)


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
