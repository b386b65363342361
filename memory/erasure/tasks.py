"""These jobs erase people who were offboarded, and the idle users of applications."""

from contextlib import suppress
from datetime import timedelta
from uuid import UUID

from django.db import transaction
from django.db.models import DateTimeField, ExpressionWrapper, F, QuerySet, Value
from django.db.models.functions import Coalesce
from django.utils import timezone

from memory.core.errors import Conflict
from memory.erasure import owners
from memory.identity import audit
from memory.identity.applications.users import LAST_SEEN_PRECISION
from memory.identity.models import User
from memory.identity.spaces import members
from memory.jobs.definitions import Run

USERS_PER_SLICE = 10


def applications_owed(forced: bool) -> list[UUID]:
    return list(_idle().values_list("application_id", flat=True).distinct())


def erase_some(run: Run) -> bool:
    idle = _idle().filter(application_id=run.unit)
    for user_id in list(idle.values_list("id", flat=True)[:USERS_PER_SLICE]):
        with transaction.atomic():
            # They may have come back since the list was read.
            for user in idle.filter(id=user_id).select_for_update(of=["self"], no_key=True):
                audit.record_by_job("user.expire", user)
                owners.erase_user(user)
                run.counts["users"] += 1
    return idle.exists()


def _idle() -> QuerySet[User]:
    kept = F("application__idle_expiry_days") * Value(timedelta(days=1))
    since = ExpressionWrapper(Value(timezone.now() - LAST_SEEN_PRECISION) - kept, output_field=DateTimeField())
    return User.objects.alias(seen=Coalesce("last_seen_at", "created_at")).filter(seen__lt=since)


def erase_a_leaver(run: Run) -> bool:
    due = list(_leavers().values_list("id", flat=True))
    for user_id in due:
        with suppress(Conflict), transaction.atomic():
            # They may have been made active since the list was read.
            for user in _leavers().filter(id=user_id).select_for_update(no_key=True):
                members.require_other_owners(user)
                audit.record_by_job("user.erase", user)
                owners.erase_user(user)
                run.counts["users"] += 1
            return True
    if due:
        run.counts["waiting for a successor"] = len(due)
    return False


def _leavers() -> QuerySet[User]:
    return User.objects.filter(is_active=False, erase_at__lte=timezone.now())
