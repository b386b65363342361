"""Deletes live rounds that are older than their space keeps them. Imported history is kept."""

from datetime import timedelta
from uuid import UUID

from django.db import transaction
from django.db.models import DateTimeField, Expression, ExpressionWrapper, F, Q, QuerySet, Value
from django.utils import timezone

from memory.jobs.definitions import Run
from memory.rounds import signals
from memory.rounds.clearing import delete_rounds, drop_emptied
from memory.rounds.models import Round, Stream

ROUNDS_PER_TURN = 200


def units_owed(forced: bool) -> list[UUID | str]:
    """The spaces with expired rounds, after a blank unit for what the upper apps keep only as long as rounds."""
    return ["", *_expired().values_list("space_id", flat=True).distinct()]


def delete_some(run: Run) -> bool:
    if not run.unit:
        signals.cleaning_up.send(Round)
        return False
    expired = _expired().filter(space_id=run.unit)
    found = list(expired.order_by("at").values_list("id", "thread_id", "thread__stream_id")[:ROUNDS_PER_TURN])
    if not found:
        return False
    round_ids, thread_ids, stream_ids = zip(*found, strict=True)
    rounds = Round.objects.filter(id__in=round_ids)
    # Retention is a promise to the user, so a receiver's failure is logged and delays nothing.
    signals.rounds_expiring.send_robust(Round, space_id=UUID(run.unit), rounds=rounds)
    with transaction.atomic():
        list(Stream.objects.filter(id__in=stream_ids).select_for_update(no_key=True).order_by("id"))
        run.counts["rounds"] += len(found)
        run.counts["messages"] += delete_rounds(expired.filter(id__in=round_ids))
        drop_emptied(thread_ids)
    return len(found) == ROUNDS_PER_TURN


def _expired() -> QuerySet[Round]:
    """`Space.policy` in SQL. Null days compare as false, which keeps the round."""
    own = Q(space__application=None, at__lt=_days_ago("space__retention_days"))
    inherited = Q(at__lt=_days_ago("space__application__retention_days"))
    usual, fixed = Q(own | inherited, expiry_is_fixed=False), Q(fixed_expiry__lt=timezone.now())
    return Round.objects.filter(usual | fixed, thread__stream__imported=False)


def _days_ago(column: str) -> Expression:
    return ExpressionWrapper(Value(timezone.now()) - F(column) * Value(timedelta(days=1)), output_field=DateTimeField())
