"""The cleanup job deletes live rounds that are older than their space keeps them. Imported history is kept."""

import logging
from collections import defaultdict, deque
from datetime import timedelta
from uuid import UUID

from django.db import transaction
from django.db.models import DateTimeField, Expression, ExpressionWrapper, F, Q, QuerySet, Value
from django.utils import timezone
from django.utils.translation import gettext as _

from memory.conversations.models import Round, Stream
from memory.core.batching import batched, for_a_moment
from memory.erasure import hooks
from memory.erasure.round_deletion import delete_rounds, drop_emptied
from memory.jobs.definitions import PartlyFailed, Run

logger = logging.getLogger(__name__)

ROUNDS_PER_SLICE = 200
ROUNDS_AT_ONCE = 10
# A round that can't be learned from is spared this often, and no more: retention is a promise to the user.
MOST_NIGHTS_SPARED = 3
# Runs that are closer together count as one night.
BETWEEN_NIGHTS = timedelta(hours=20)

_UNLEARNED = Q(reflected_at=None) & ~Q(outcome=Round.Outcome.ERROR)


def failing_rounds() -> QuerySet[Round]:
    """Returns the rounds whose reflection has failed, and is still owed."""
    return Round.objects.filter(_UNLEARNED, reflection_failures__gt=0)


def units_owed(forced: bool) -> list[UUID | str]:
    """Returns a blank unit, which runs the `cleaning_up` hooks, and then the spaces with expired rounds."""
    return ["", *_expired().values_list("space_id", flat=True).distinct()]


def spaces_failing() -> list[UUID]:
    return list(_expired().filter(_UNLEARNED, nights_spared__gt=0).values_list("space_id", flat=True).distinct())


def delete_some(run: Run) -> bool:
    if not run.unit:
        for clean_up in hooks.cleaning_up:
            clean_up()
        return False
    expired = _expired().filter(space_id=run.unit)
    in_order = expired.order_by(F("spared_at").asc(nulls_first=True), "at")
    if not (round_ids := list(in_order.values_list("id", flat=True)[:ROUNDS_PER_SLICE])):
        return False
    for hook in hooks.rounds_expiring:
        try:
            hook(Round.objects.filter(id__in=round_ids))
        except Exception:  # Retention is a promise, so the cleanup goes on.
            logger.exception("Expiring rounds could not be learned from.")
    tried, now = expired.filter(id__in=round_ids), timezone.now()
    is_new_night = Q(spared_at=None) | Q(spared_at__lt=now - BETWEEN_NIGHTS)
    out_of_time = _UNLEARNED & is_new_night & Q(nights_spared__gte=MOST_NIGHTS_SPARED)
    if given_up := tried.filter(out_of_time).count():
        run.counts["unlearned"] += given_up
    _delete(tried.filter(~_UNLEARNED | out_of_time), run)
    for round_id in list(tried.filter(is_new_night).values_list("id", flat=True)):
        Round.objects.filter(id=round_id).update(nights_spared=F("nights_spared") + 1, spared_at=now)
    if len(round_ids) == ROUNDS_PER_SLICE and (run.counts["rounds"] or expired.filter(is_new_night).exists()):
        return True
    if (spared := expired.filter(nights_spared__gt=0).count()) or given_up:
        reason = _("Expired rounds could not be learned from. Kept for another night: %(kept)s. Deleted: %(deleted)s.")
        raise PartlyFailed(reason % {"kept": spared, "deleted": given_up})
    return False


def _delete(rounds: QuerySet[Round], run: Run) -> None:
    """Deletes a few rounds at a time, since recording waits for the stream's lock."""
    by_stream = defaultdict(list)
    for stream_id, round_id, thread_id in rounds.values_list("thread__stream_id", "id", "thread_id"):
        by_stream[stream_id].append((round_id, thread_id))
    for stream_id, found in by_stream.items():
        waiting = deque(batched(found, ROUNDS_AT_ONCE))
        while waiting:
            with transaction.atomic():
                list(Stream.objects.filter(id=stream_id).select_for_update(no_key=True))
                for batch in for_a_moment(waiting):
                    round_ids, thread_ids = zip(*batch, strict=True)
                    run.counts["messages"] += delete_rounds(rounds.filter(id__in=round_ids))
                    run.counts["rounds"] += len(batch)
                    drop_emptied(thread_ids)


def _expired() -> QuerySet[Round]:
    """This is `Space.policy` in SQL. Null days compare as false, which keeps the round."""
    own = Q(space__application=None, at__lt=_days_ago("space__retention_days"))
    inherited = Q(at__lt=_days_ago("space__application__retention_days"))
    usual, fixed = Q(own | inherited, expiry_is_fixed=False), Q(fixed_expiry__lt=timezone.now())
    return Round.objects.filter(usual | fixed, thread__stream__imported=False)


def _days_ago(column: str) -> Expression:
    return ExpressionWrapper(Value(timezone.now()) - F(column) * Value(timedelta(days=1)), output_field=DateTimeField())
