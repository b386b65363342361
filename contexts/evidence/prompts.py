"""Writes the language model's prompt. Stored text is escaped, so it can't pose as the question or as a record."""

import json
from collections.abc import Sequence

from django.template.loader import render_to_string

from contexts.evidence.candidates import Candidate, Inquiry
from memory.core.markup import element, wrap

_CONTEXT_LENGTH = 300


def instructions(inquiry: Inquiry) -> str:
    return render_to_string("contexts/evidence/prompt.txt", {"task": inquiry.task})


def request(inquiry: Inquiry, batch: Sequence[Candidate]) -> str:
    checks = [element("check", statement, name=name) for name, statement in inquiry.checks.items()]
    records = [record(candidate, number) for number, candidate in enumerate(batch, 1)]
    return "".join([element("question", inquiry.question), *checks, *records])


def record(candidate: Candidate, number: int) -> str:
    # A proposal may stand a question and its answer before the user's yes.
    before = candidate.before[-3 if candidate.may_confirm else -1 :]
    previous = [
        element("previous", (turn.ending or turn).excerpt[-_CONTEXT_LENGTH:], role=turn.role) for turn in before
    ]
    return "\n" + wrap(
        "record",
        [*previous, element("text", candidate.excerpt)],
        number=number,
        origin=candidate.origin,
        role=candidate.role,
        speaker=candidate.speaker,
        title=candidate.title,
        at=candidate.at,
        happened_on=candidate.happened_on,
        metadata=json.dumps(candidate.metadata, ensure_ascii=False) if candidate.metadata else None,
    )
