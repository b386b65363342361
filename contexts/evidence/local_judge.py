"""Judges with no language model. A learned model reads each passage after the turns that lead up to it."""

from collections.abc import Sequence
from dataclasses import dataclass

from contexts.evidence import prompts, weighing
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
from contexts.evidence.leads import by_words
from contexts.evidence.runs import Budget
from memory.ai.encoders.base import threads
from memory.language.detection import language_of
from memory.language.sentences import join_sentences, split_losslessly, split_sentences
from reflection.extraction.authorship import own_sentences
from reflection.reader.decisions import DecisionReader, Reply, Turn

_NATURES = {"yes": "decision", "no": "decision", "back": "decision", "wait": "unknown", "other": "unknown"}
# Of a longer turn that comes before the one being judged, only some sentences are read.
_CONTEXT_BYTES = 400


@dataclass(frozen=True)
class LocalJudge:
    inquiry: Inquiry
    model: DecisionReader | None
    scales: weighing.Scales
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
        return list(threads.map(self.verdict, batch))

    def verdict(self, candidate: Candidate) -> Verdict:
        own = {name: statement for name, statement in self.inquiry.checks.items() if name not in BUILT_IN_CHECKS}
        if self.model is None:
            checks = {name: by_words(statement, [candidate.excerpt])[0] for name, statement in own.items()}
            return Verdict(candidate.lead, Nature.UNKNOWN, dict.fromkeys(BUILT_IN_CHECKS, 0.0) | checks)
        turns = turns_of(candidate, self.inquiry.question)
        reply = self.model.read(turns, self.inquiry.question)
        confirmation = self._confirmation(self.model, turns, reply) if candidate.may_confirm else 0.0
        if self.inquiry.task == FILTER:
            score = related = self.model.meets(turns, self.inquiry.question)
        else:
            related = max(reply.about, confirmation)
            score = _usefulness(candidate, reply, related)
        checks = {
            CONFIRMATION: confirmation,
            # A tool's text could have been written by anyone.
            REVERSAL: min(reply.acts["back"], related) if candidate.role != "tool" else 0.0,
            **{name: self.model.meets(turns, statement) for name, statement in own.items()},
        }
        act = max(reply.acts, key=reply.acts.__getitem__)
        answers = reply.answers if act in ("yes", "no", "wait") or confirmation >= LIKELY else None
        return Verdict(score, Nature(_NATURES.get(act, act)), checks, act, answers)

    def _confirmation(self, model: DecisionReader, turns: Sequence[Turn], reply: Reply) -> float:
        """A yes must still stand once what the user pasted or quoted is taken out."""
        question, text = self.inquiry.question, turns[-1].text
        whole = self._weighed(reply, turns)
        if whole < LIKELY or (own := own_sentences(text)) == split_sentences(text):
            return whole
        turns = [*turns[:-1], Turn("user", join_sentences(each.text for each in own))]
        return min(whole, self._weighed(model.read(turns, question), turns)) if own else 0.0

    def _weighed(self, reply: Reply, turns: Sequence[Turn]) -> float:
        if reply.confirms < weighing.HOPELESS or self.inquiry.is_general:
            return reply.confirms
        # Closeness tells only what a turn is about, so it can't make a yes of a refusal.
        return min(weighing.chance(weighing.CONFIRMING, self.features(reply, turns)), reply.agrees)

    def features(self, reply: Reply, turns: Sequence[Turn]) -> weighing.Features:
        question, said = self.inquiry.question, " ".join(turn.text for turn in turns)
        return {
            "model": weighing.log_odds(reply.confirms),
            "closeness": self.scales.closeness(question, said),
            "words": by_words(question, [said])[0],
            "translated": language_of(question) != language_of(said),
        }


def turns_of(candidate: Candidate, subject: str) -> list[Turn]:
    """Returns what the model reads: the turns before the candidate, and then the candidate."""
    return [*(Turn(each.voice, gist(each, subject)) for each in candidate.before), candidate.turn]


def gist(turn: Candidate, subject: str) -> str:
    """Keeps the last two sentences, where leave is asked, and then those closest to the subject."""
    text = f"{turn.excerpt}\n{turn.ending.excerpt}" if turn.ending else turn.excerpt
    if len(text.encode()) <= _CONTEXT_BYTES:
        return text
    sentences = split_losslessly(text)
    leads, last = by_words(subject, sentences), len(sentences) - 2
    kept, room = [], _CONTEXT_BYTES
    for place in sorted(range(len(sentences)), key=lambda place: (place < last, -leads[place], -place)):
        if room > 0 or place >= last:
            kept.append(place)
            room -= len(sentences[place].encode())
    return join_sentences(sentences[place].strip() for place in sorted(kept))


def _usefulness(candidate: Candidate, reply: Reply, related: float) -> float:
    """Among what is related, an answer comes before the talk around it, and original words before a summary."""
    if related < LIKELY:
        return related
    settles = max(reply.confirms, reply.opposes) if candidate.may_confirm else 0
    return LIKELY + (related - LIKELY) * (0.5 if candidate.weaker_than_source else 0.7 + 0.3 * settles)
