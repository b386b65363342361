"""Summarises the rounds that have left the verbatim window. A summary is written once, and only if it is usable."""

import time
from collections.abc import Iterable
from uuid import UUID

from django.db import transaction
from django.db.models import F
from django.db.models.functions import Least

from contexts.history import extractive, llm
from memory.ai.llm import gateway
from memory.ai.llm.errors import ModelError, Unusable
from memory.conversations.models import Message, Round
from memory.conversations.services import with_messages
from memory.identity import access
from memory.identity.access import Actor
from memory.jobs.definitions import Run
from memory.transfer.uploads.loader import fully_loaded

ROUNDS_PER_SLICE = 20
SLICE_SECONDS = 5
# After this many failed attempts the fault is taken to be the round's, and it gets the built-in summary.
MOST_FAILURES = 8


def spaces_owed(forced: bool) -> Iterable[UUID]:
    return fully_loaded(Round.objects.filter(summary_due=True)).values_list("space_id", flat=True).distinct()


def summarise_some(run: Run) -> bool:
    """Rounds that failed before go last, so that one which can't be summarised holds up no other."""
    owed = fully_loaded(Round.objects.filter(space_id=run.unit, summary_due=True))
    batch = with_messages(owed.select_related("space").order_by("summary_failures", "-at"))[:ROUNDS_PER_SLICE]
    deadline, failure = time.monotonic() + SLICE_SECONDS, None
    for round_ in batch:
        try:
            run.counts["rounds"] += _summarise(round_)
        except Exception as error:
            if isinstance(error, ModelError) and not isinstance(error, Unusable):
                raise
            owed.filter(id=round_.id).update(summary_failures=Least(F("summary_failures") + 1, MOST_FAILURES))
            failure = error
        if time.monotonic() > deadline:
            break
    if failure and not run.counts["rounds"]:
        raise failure
    return owed.exists()


def _summarise(round_: Round) -> int:
    """Returns 0 when the round was deleted, marked as an error or partly erased in the meantime."""
    messages = list(round_.messages.all())
    if gateway.model_name() and round_.summary_failures < MOST_FAILURES:
        summary, method = llm.summarise(messages, tenant_id=round_.space.tenant_id), Round.SummaryMethod.LLM
    else:
        summary, method = extractive.summarise_round(messages, round_.entities), Round.SummaryMethod.BUILTIN
    with transaction.atomic():
        owed = Round.objects.filter(id=round_.id, summary_due=True)
        list(owed.select_for_update(no_key=True))
        now = Message.objects.filter(round=round_).order_by("sequence").values_list("content", "tool_calls")
        if list(now) != [(message.content, message.tool_calls) for message in messages]:
            return 0
        return owed.update(summary=summary, summary_method=method, summary_due=False)


def summaries_owed(actor: Actor) -> int:
    return access.readable(actor, Round).filter(summary_due=True).count()
