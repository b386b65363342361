from contextlib import suppress

from django.db import transaction
from django.db.models import QuerySet
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from memory.core.errors import Conflict
from memory.erasure import owners
from memory.identity import audit
from memory.identity.models.people import User
from memory.identity.spaces import ownership
from memory.jobs.definitions import Job, Run, register


def erase_a_leaver(run: Run) -> bool:
    due = list(_leavers().values_list("id", flat=True))
    for user_id in due:
        with suppress(Conflict), transaction.atomic():
            # They may have been made active since the list was read.
            for user in _leavers().filter(id=user_id).select_for_update(no_key=True):
                ownership.require_other_owners(user)
                audit.record_by_job("user.erase", user)
                owners.erase_user(user)
                run.counts["users"] += 1
            return True
    if due:
        run.counts["waiting for a successor"] = len(due)
    return False


def _leavers() -> QuerySet[User]:
    return User.objects.filter(is_active=False, erase_at__lte=timezone.now())


register(Job("erase-leavers", _("Erase offboarded people"), erase_a_leaver, schedule="45 4 * * *"))
