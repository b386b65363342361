"""Gives what the evidence judge weighs for each question of a story, among all the stories that its space holds."""

from collections.abc import Iterator, Sequence

from benchmarks.context.approvals import Case, Story
from contexts.evidence.candidates import BUILT_IN_CHECKS, LIKELY, SEARCH, Candidate, Inquiry
from contexts.evidence.leads import Health
from contexts.evidence.local_judge import LocalJudge, turns_of
from contexts.evidence.reversals import suspects
from contexts.evidence.stored import Stored
from contexts.evidence.weighing import HOPELESS, Scales
from memory.ai.encoders.base import threads
from memory.identity.access import Actor
from memory.identity.models import User
from memory.search.filters import NO_FILTERS
from reflection.reader import loading

# Candidates further down are seldom confirmed, and would take most of the time.
_CANDIDATES = 8


def stored_by(username: str) -> Stored:
    return Stored(Actor(User.objects.get(username=username)), NO_FILTERS, Health())


def confirmations(story: Story, stored: Stored) -> list[Case]:
    def case(question: str, right: Sequence[str], found: Sequence[Candidate]) -> Case:
        local, rows = _judge(question), []
        assert local.model is not None
        for each in sorted(found, key=lambda each: -each.lead)[:_CANDIDATES]:
            turns = turns_of(each, question)
            reply = local.model.read(turns, question) if each.may_confirm else None
            if reply and reply.confirms >= HOPELESS and reply.agrees >= LIKELY:
                rows.append((each.source_id in right, local.features(reply, turns)))
        return Case(bool(right), rows, question not in (story["translated_question"], story["translated_near_miss"]))

    asked = dict.fromkeys([story["question"], story["translated_question"]], story["confirmations"])
    asked |= dict.fromkeys([*story["near_misses"], story["translated_near_miss"]], ())
    parts = [threads.submit(case, question, asked[question], _gather(question, stored)) for question in asked]
    return [part.result() for part in parts]


def reversals(story: Story, stored: Stored) -> Iterator[Case]:
    local = _judge(story["question"])
    for yes in _gather(story["question"], stored):
        if yes.source_id in story["confirmations"][:1]:
            found = suspects((yes, local.verdict(yes)), [], local, stored)
            yield Case(bool(story["reversals"]), [(each.source_id in story["reversals"], row) for each, row in found])


def _gather(question: str, stored: Stored) -> list[Candidate]:
    return stored.gather(question, depth=_CANDIDATES * 3, any_yes=False)


def _judge(question: str) -> LocalJudge:
    return LocalJudge(Inquiry(question, SEARCH, BUILT_IN_CHECKS), loading.get_decisions(), Scales(Health()))
