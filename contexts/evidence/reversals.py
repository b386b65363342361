"""Finds the later words that undo a hit. They may share no word with the question, so each is set against the hit."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from typing import Protocol

from contexts.evidence import weighing
from contexts.evidence.candidates import CONFIRMATION, LIKELY, REVERSAL, Candidate, Judged, Nature, Verdict
from contexts.evidence.local_judge import LocalJudge, gist, turns_of
from contexts.evidence.threads import is_later
from memory.ai.encoders.base import threads
from memory.core.batching import batched
from memory.language.detection import language_of
from reflection.reader.decisions import DecisionReader, Turn

# How many approvals get a search of their own, and how many pairs are read for all the other hits.
_FOLLOWED, _MOST_PAIRS = 5, 120
_PAIRS_TO_A_THREAD = 10


class Source(Protocol):
    def said_after(self, yes: Candidate, words: str) -> Sequence[Candidate]:
        """Gives the user's later turns that could be about the yes. `words` are those around it."""


@dataclass
class Undoings:
    by_hit: dict[str, dict[str, Judged]] = field(default_factory=dict)
    of_approvals: dict[str, Judged] = field(default_factory=dict)
    unfollowed: int = 0  # Approvals that were set only against what the question found, or against nothing.

    def attach(self, hit_ids: Iterable[str], undoing: Judged) -> None:
        for hit_id in hit_ids:
            self.by_hit.setdefault(hit_id, {})[undoing[0].id] = undoing

    def added_to(self, judged: Sequence[Judged]) -> list[Judged]:
        """What takes back an approval bears on the question, even if it names nothing that was asked about."""
        raised = [
            (each, replace(verdict, score=max(verdict.score, verdict.checks[REVERSAL])))
            for each, verdict in self.of_approvals.values()
        ]
        return [*(pair for pair in judged if pair[0].id not in self.of_approvals), *raised]


def find(hits: Sequence[Judged], judged: Sequence[Judged], local: LocalJudge, source: Source) -> Undoings:
    """`hits` come best first."""
    approvals = [pair for pair in hits if pair[1].confirms]
    if local.model is None:
        return Undoings(unfollowed=len(approvals))
    found, followed = Undoings(unfollowed=len(approvals[_FOLLOWED:])), set()
    known = {candidate.id: verdict for candidate, verdict in judged}
    doubts = {pair[0].id: pair for pair in judged if _casts_doubt(*pair)}
    for approval in approvals[:_FOLLOWED]:
        followed |= (decided := {each.id for each in _decision(approval)})
        for later, features in suspects(approval, [pair[0] for pair in doubts.values()], local, source):
            if (chance := weighing.chance(weighing.REVERSING, features)) >= LIKELY:
                sureness = min(chance, approval[1].checks[CONFIRMATION])
                own = known.get(later.id) or local.verdict(later)
                found.of_approvals[later.id] = later, _as_reversal(own, sureness)
                found.attach(decided, found.of_approvals[later.id])
    others = [pair for pair in hits if pair[0].id not in followed]
    for hit, undoing in _among(others, list((doubts | found.of_approvals).values()), local.model):
        found.attach([hit.id], undoing)
    return found


def suspects(
    approval: Judged, doubts: Sequence[Candidate], local: LocalJudge, source: Source
) -> Iterator[tuple[Candidate, weighing.Features]]:
    """Gives the later turns that may undo an approval, each with what speaks for and against that."""
    yes, model = approval[0], local.model
    assert model is not None
    words = "\n".join(turn.text for turn in _around(yes, local.inquiry.question))
    pool = {each.id: each for each in (*doubts, *source.said_after(yes, words)) if is_later(each, yes)}
    for _approval, later, chance in _read(model, [(approval, list(pool.values()))]):
        if chance < weighing.HOPELESS:
            continue
        reply = model.read(turns_of(later, words), local.inquiry.question)
        # A refusal goes with the proposal that it answers.
        if reply.answers and reply.acts["no"] >= LIKELY and (reply.about < LIKELY or local.inquiry.is_general):
            continue
        features = {
            "model": weighing.log_odds(chance),
            # The question names the decision in other words, so it gives a second opinion.
            "asked": weighing.log_odds(chance if local.inquiry.is_general else reply.opposes),
            "follows": any(each.thread == yes.thread for each in (later, *later.before)),
            "closeness": local.scales.closeness(later.excerpt, words),
            "translated": language_of(later.excerpt) != language_of(words),
        }
        yield later, features


def _among(
    hits: Sequence[Judged], doubts: Sequence[Judged], model: DecisionReader
) -> Iterator[tuple[Candidate, Judged]]:
    """A refusal goes with the proposal that it answers. Any other doubt is read against each hit."""
    unclear, room, by_id = [], _MOST_PAIRS, {doubt[0].id: doubt for doubt in doubts}
    for hit in hits:
        later = []
        for doubt in (each for each in doubts if is_later(each[0], hit[0])):
            if doubt[1].act == "no" and (refused := doubt[1].proposal_of(doubt[0])):
                yield from [(hit[0], doubt)] if refused.id == hit[0].id else []
            elif hit[1].nature != Nature.UNKNOWN and (room := room - 1) >= 0:
                later.append(doubt[0])
        unclear.append((hit, later))
    yield from ((hit[0], by_id[each.id]) for hit, each, chance in _read(model, unclear) if chance >= LIKELY)


def _casts_doubt(candidate: Candidate, verdict: Verdict) -> bool:
    return verdict.checks[REVERSAL] >= LIKELY or (verdict.act in ("no", "back") and candidate.role != "tool")


def _decision(hit: Judged) -> list[Candidate]:
    candidate, verdict = hit
    return [proposal, candidate] if (proposal := verdict.proposal_of(candidate)) else [candidate]


def _around(turn: Candidate, subject: str) -> list[Turn]:
    """The next turn often repeats what was settled. If it is the user's, it may be the reversal itself."""
    after = [Turn(each.voice, gist(each, subject)) for each in [turn.after] if each and each.voice != "user"]
    return [*turns_of(turn, subject), *after]


def _read(
    model: DecisionReader, pairs: Sequence[tuple[Judged, Sequence[Candidate]]]
) -> Iterator[tuple[Judged, Candidate, float]]:
    def read(hit: Judged, later: Sequence[Candidate]) -> list[tuple[Judged, Candidate, float]]:
        (*proposal, earlier), place = _decision(hit), len(hit[0].before)
        turns, back = _around(earlier, earlier.excerpt), earlier.before.index(proposal[0]) if proposal else place
        found = model.undoes([turns_of(each, earlier.excerpt) for each in later], turns, back, place)
        return [(hit, *pair) for pair in zip(later, found, strict=True)]

    parts = [threads.submit(read, hit, part) for hit, later in pairs for part in batched(later, _PAIRS_TO_A_THREAD)]
    return (each for part in parts for each in part.result())


def _as_reversal(verdict: Verdict, chance: float) -> Verdict:
    checks = {**verdict.checks, REVERSAL: max(verdict.checks[REVERSAL], chance)}
    return replace(verdict, nature=Nature.DECISION, checks=checks).rounded()
