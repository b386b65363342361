from django.utils.translation import gettext_lazy as _

from memory.jobs.definitions import Job, register
from memory.rounds import retention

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
