"""Finds the later words that undo a hit. They may share no word with the question, so each is set against the hit."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from typing import Protocol

from contexts.evidence.candidates import CONFIRMATION, LIKELY, REVERSAL, Candidate, Judged, Nature, Verdict
from contexts.evidence.local_judge import LocalJudge, turns_of
from contexts.evidence.threads import is_later
from memory.ai.encoders.base import threads
from memory.language.detection import language_of
from reflection.reader.decisions import DecisionReader

# How many approvals get a search of their own, and how many pairs are read for all the other hits.
_FOLLOWED, _MOST_PAIRS = 5, 120
# What the model's odds are multiplied by, set by hand: for words in the same conversation, for
# words elsewhere that search leads back to it, and for those that it leads to another matter.
_CLOSE, _LEADING_BACK, _LEADING_AWAY = 1.5, 4, 0.12


class Source(Protocol):
    def said_after(self, yes: Candidate, words: str) -> Sequence[Candidate]:
        """Gives the user's later turns that could be about the yes. `words` are those of the decision."""

    def leads_back(self, later: Candidate, yes: Candidate) -> bool:
        """Tells whether, of all earlier conversations, the one with the yes is the most like the later words."""


@dataclass
class Undoings:
    by_hit: dict[str, dict[str, Judged]] = field(default_factory=dict)
    of_approvals: dict[str, Judged] = field(default_factory=dict)
    unfollowed: int = 0  # Approvals that were set only against what the question found, or against nothing.

    def added_to(self, judged: Sequence[Judged]) -> list[Judged]:
        """What takes back an approval bears on the question, even if it names nothing that was asked about."""
        raised = [
            (each, replace(verdict, score=max(verdict.score, verdict.checks[REVERSAL])))
            for each, verdict in self.of_approvals.values()
        ]
        return [*(pair for pair in judged if pair[0].id not in self.of_approvals), *raised]


def find(hits: Sequence[Judged], judged: Sequence[Judged], local: LocalJudge, source: Source) -> Undoings:
    """`hits` come best first."""
    approvals = [pair for pair in hits if pair[1].checks[CONFIRMATION] >= LIKELY]
    if (model := local.model) is None:
        return Undoings(unfollowed=len(approvals))
    found = Undoings(unfollowed=len(approvals[_FOLLOWED:]))
    known = {candidate.id: verdict for candidate, verdict in judged}
    doubts = {pair[0].id: pair for pair in judged if _casts_doubt(*pair)}
    for approval in approvals[:_FOLLOWED]:
        yes, verdict = approval
        words = "\n".join(each.excerpt for each in _decision(approval))
        pool = {each.id: each for each in (*(pair[0] for pair in doubts.values()), *source.said_after(yes, words))}
        pairs = [(approval, each) for each in pool.values() if is_later(each, yes)]
        for (_approval, later), read in zip(pairs, _chances(model, pairs), strict=True):
            # When the question is about one approval, whatever takes back its subject takes back that approval.
            is_same = len(approvals) == 1 and local.inquiry.asks_approval and later.id in known
            chance = _weighed(max(read, known[later.id].checks[REVERSAL] if is_same else 0), later, yes, source)
            if chance >= LIKELY and not _answers_another(later, own := known.get(later.id) or local.verdict(later)):
                sureness = min(chance, verdict.checks[CONFIRMATION])
                undoing = later, _as_reversal(own, sureness)
                found.of_approvals[later.id] = undoing
                for undone in _decision(approval):
                    found.by_hit.setdefault(undone.id, {})[later.id] = undoing
    doubts |= found.of_approvals
    others = [pair for pair in hits if pair not in approvals[:_FOLLOWED]]
    for hit, undoing in _among(others, list(doubts.values()), model):
        found.by_hit.setdefault(hit.id, {})[undoing[0].id] = undoing
    return found


def _among(
    hits: Sequence[Judged], doubts: Sequence[Judged], model: DecisionReader
) -> Iterator[tuple[Candidate, Judged]]:
    """A refusal goes with the proposal that it answers. Any other doubt is read against each hit."""
    pairs = [(hit, doubt) for hit in hits for doubt in doubts if is_later(doubt[0], hit[0])]
    unclear = []
    for hit, doubt in pairs:
        if doubt[1].act == "no" and (refused := doubt[1].proposal_of(doubt[0])):
            yield from [(hit[0], doubt)] if refused.id == hit[0].id else []
        elif hit[1].nature != Nature.UNKNOWN:
            unclear.append((hit, doubt))
    chances = _chances(model, [(hit, doubt[0]) for hit, doubt in unclear[:_MOST_PAIRS]])
    yield from ((hit[0], doubt) for (hit, doubt), chance in zip(unclear, chances, strict=False) if chance >= LIKELY)


def _weighed(chance: float, later: Candidate, yes: Candidate, source: Source) -> float:
    def scaled(factor: float) -> float:
        return factor * chance / (factor * chance + 1 - chance)

    if any(each.thread == yes.thread for each in (later, *later.before)):
        return scaled(_CLOSE)
    if scaled(_LEADING_BACK) >= LIKELY and source.leads_back(later, yes):
        return scaled(_LEADING_BACK)
    # The model has only learned to tell whose reversal it is within one language.
    said = " ".join(each.excerpt for each in (*yes.before, yes))
    return scaled(_LEADING_AWAY) if language_of(later.excerpt) == language_of(said) else 0.0


def _answers_another(later: Candidate, verdict: Verdict) -> bool:
    """A yes or a no to a proposal of its own undoes nothing, unless it bears on the question."""
    return verdict.proposal_of(later) is not None and verdict.score < LIKELY


def _casts_doubt(candidate: Candidate, verdict: Verdict) -> bool:
    return verdict.checks[REVERSAL] >= LIKELY or (verdict.act in ("no", "back") and candidate.role != "tool")


def _decision(hit: Judged) -> list[Candidate]:
    candidate, verdict = hit
    return [proposal, candidate] if (proposal := verdict.proposal_of(candidate)) else [candidate]


def _chances(model: DecisionReader, pairs: Sequence[tuple[Judged, Candidate]]) -> list[float]:
    def chance(pair: tuple[Judged, Candidate]) -> float:
        (*proposal, earlier), later = _decision(pair[0]), pair[1]
        decided = turns_of(replace(earlier, before=tuple(proposal)), later.excerpt)
        return model.undoes(turns_of(later, earlier.excerpt), decided)

    return list(threads.map(chance, pairs))


def _as_reversal(verdict: Verdict, chance: float) -> Verdict:
    checks = {**verdict.checks, REVERSAL: max(verdict.checks[REVERSAL], chance)}
    return replace(verdict, nature=Nature.DECISION, checks=checks).rounded()
