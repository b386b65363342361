from django.db import transaction
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from memory.audit import services as audit
from memory.erasure import owners
from memory.jobs.definitions import Job, Run, register
from memory.people.models import User


@transaction.atomic
def erase_a_leaver(run: Run) -> bool:
    leavers = User.objects.filter(is_active=False, erase_at__lte=timezone.now())
    if (user := leavers.select_for_update(no_key=True).first()) is None:
        return False
    audit.record_by_job("user.erase", user)
    owners.erase_user(user)
    run.counts["users"] += 1
    return True


register(Job("erase-leavers", _("Erase offboarded people"), erase_a_leaver, schedule="45 4 * * *"))
