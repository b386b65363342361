"""Judges with no language model: relevance from search and the local models, the rest from a turn's wording."""

from collections.abc import Sequence
from dataclasses import dataclass

from contexts.evidence import prompts
from contexts.evidence.candidates import (
    BUILT_IN_CHECKS,
    CONFIRMATION,
    FILTER,
    LIKELY,
    REVERSAL,
    Candidate,
    Inquiry,
    Nature,
    Verdict,
)
from contexts.evidence.cues import plain, replace, says, subject_of, topic_terms
from contexts.evidence.runs import Budget
from contexts.evidence.similarity import MEETS, Health, Reader, calibrated
from contexts.evidence.stances import DOUBTFUL, NONE, PROBABLE, SURE, Stance, stance_of

# A yes or a reversal that concerns something else scores at most this.
_BESIDE_THE_POINT = 0.35
# A yes counts only in a conversation that is at least this close to the question, as a share of the closest.
_CENTRAL = 0.55
# And only where this share of the question's keywords was said. To an embedder, selling is close to renewing.
_NAMED = 0.3


@dataclass(frozen=True)
class LocalJudge:
    inquiry: Inquiry
    best_lead: float  # The highest lead among the turns of conversations.
    health: Health
    name = "builtin"
    sends_requests = False

    def overhead(self) -> int:
        return 0

    def size(self, candidate: Candidate) -> int:
        return len(candidate.excerpt.encode())

    def prompt(self, batch: Sequence[Candidate]) -> str:
        return prompts.request(self.inquiry, batch)

    def judge(self, batch: Sequence[Candidate], budget: Budget) -> list[Verdict]:
        budget.spend(sum(map(self.size, batch)), requests=0)
        reader = Reader([candidate.excerpt for candidate in batch], self.health)
        stances = [stance_of(candidate) for candidate in batch]
        question = self.inquiry.question
        relevances = _relevances(question, batch, reader)
        if self.inquiry.task == FILTER:
            scores = _meets(question, batch, stances, reader)
        else:
            scores = [_usefulness(question, *row) for row in zip(batch, stances, relevances, strict=True)]
        own_checks = {
            name: _meets(statement, batch, stances, reader)
            for name, statement in self.inquiry.checks.items()
            if name not in BUILT_IN_CHECKS
        }
        verdicts = []
        for place, (candidate, stance) in enumerate(zip(batch, stances, strict=True)):
            most = 1.0 if max(relevances[place], scores[place]) >= LIKELY else _BESIDE_THE_POINT
            is_central = relevances[place] - LIKELY >= _CENTRAL * (self.best_lead - LIKELY)
            most_for_a_yes = most if is_central and _is_named(question, candidate) else _BESIDE_THE_POINT
            checks = {
                CONFIRMATION: min(_confirmation(question, candidate, stance), most_for_a_yes),
                REVERSAL: min(stance.reversal, most),
                **{name: column[place] for name, column in own_checks.items()},
            }
            verdicts.append(Verdict(scores[place], stance.nature, checks))
        return verdicts


def _relevances(question: str, batch: Sequence[Candidate], reader: Reader) -> list[float]:
    """Search has already weighed what is stored. Records have been compared by keyword only."""
    subject = subject_of(question)
    if not subject:
        return [max(candidate.lead, LIKELY * stance_of(candidate).answers) for candidate in batch]
    if batch[0].origin != "record":
        return [candidate.lead for candidate in batch]
    rows = zip(batch, reader.relevance(subject), reader.answers(question), strict=True)
    scores = [(max(candidate.lead, calibrated(relevance)), answers) for candidate, relevance, answers in rows]
    return [max(related, (related + answers) / 2) for related, answers in scores]


def _is_named(question: str, candidate: Candidate) -> bool:
    wanted = topic_terms(subject_of(question))
    said = topic_terms("\n".join([*(turn.text for turn in candidate.before), candidate.excerpt]))
    return len(wanted & said) >= _NAMED * len(wanted)


def _usefulness(question: str, candidate: Candidate, stance: Stance, relevance: float) -> float:
    if relevance < LIKELY:
        return relevance
    weight = 0.6 if candidate.weaker_than_source else 1.0
    if subject_of(question) != question and not (stance.answers and candidate.origin not in ("memory", "episode")):
        weight *= 0.8
    return LIKELY + (relevance - LIKELY) * weight


def _confirmation(question: str, candidate: Candidate, stance: Stance) -> float:
    if not candidate.may_confirm:
        return NONE
    if stance.rehearses and stance.confirmation == DOUBTFUL and says("asks_rehearsal", plain(question)):
        return PROBABLE
    return stance.confirmation if candidate.role else min(stance.confirmation, PROBABLE)


def _meets(statement: str, batch: Sequence[Candidate], stances: Sequence[Stance], reader: Reader) -> list[float]:
    """A statement may name an act, such as approving, and a subject. A text has to match what it names."""
    stated = plain(statement)
    acts = [_does(stated, candidate, stance) for candidate, stance in zip(batch, stances, strict=True)]
    subject = replace("framing", stated)
    if acts[0] is not None:
        for cue in ("asks_approval", "asks_reversal", "asks_rehearsal", "asks_proposal", "negation"):
            subject = replace(cue, subject)
        if not topic_terms(subject):
            return [act or 0.0 for act in acts]
        answered = [f"{each.before[-1].text if each.before else ''}\n{each.excerpt}" for each in batch]
        about = Reader(answered, reader.health).relevance(subject)
        return [min(act or 0.0, calibrated(relevance)) for act, relevance in zip(acts, about, strict=True)]
    rows = zip(reader.relevance(subject if topic_terms(subject) else statement), reader.answers(statement), strict=True)
    return [max(calibrated(relevance, MEETS), answers) for relevance, answers in rows]


def _does(stated: str, candidate: Candidate, stance: Stance) -> float | None:
    """Scores how surely the text does the act that the statement names. Returns None if it names no act."""
    if says("asks_reversal", stated):
        score = stance.reversal
    elif says("asks_refusal", stated):
        score = SURE if stance.refuses else NONE
    elif says("asks_decision", stated):
        score = SURE if stance.nature == Nature.DECISION else NONE
    elif says("asks_approval", stated):
        score = _confirmation(stated, candidate, stance)
    elif says("asks_rehearsal", stated):
        score = SURE if stance.rehearses or candidate.is_dry_run else NONE
    elif says("asks_proposal", stated):
        score = SURE if stance.nature == Nature.PROPOSAL else NONE
    else:
        return None
    return 1 - score if says("denies_act", stated) else score
