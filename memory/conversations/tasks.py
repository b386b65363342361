from django.utils.translation import gettext_lazy as _

from memory.erasure import retention
from memory.jobs.definitions import Job, register

register(
    Job(
        "cleanup",
        _("Delete expired rounds"),
        retention.delete_some,
        retention.units_owed,
        schedule="0 4 * * *",
        failing=retention.spaces_failing,
    )
)
