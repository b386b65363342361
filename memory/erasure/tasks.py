"""Erases an application's users who have been idle for longer than it keeps them."""

from datetime import timedelta
from uuid import UUID

from django.db import transaction
from django.db.models import DateTimeField, ExpressionWrapper, F, QuerySet, Value
from django.db.models.functions import Coalesce
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from memory.erasure import owners
from memory.identity import audit
from memory.identity.applications.users import LAST_SEEN_PRECISION
from memory.identity.models.people import User
from memory.jobs.definitions import Job, Run, register

USERS_PER_TURN = 10


def applications_owed(forced: bool) -> list[UUID]:
    return list(_idle().values_list("application_id", flat=True).distinct())


def erase_some(run: Run) -> bool:
    idle = _idle().filter(application_id=run.unit)
    for user_id in list(idle.values_list("id", flat=True)[:USERS_PER_TURN]):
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


register(Job("expire-users", _("Erase idle users of applications"), erase_some, applications_owed, "30 4 * * *"))
