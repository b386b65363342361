from django.utils.translation import gettext_lazy as _

from memory.history import summaries
from memory.jobs.definitions import Job, register
from memory.llm import gateway
from memory.rounds.window import SUMMARY_JOB

register(
    Job(
        SUMMARY_JOB,
        _("Summarise older rounds"),
        summaries.summarise_some,
        due=summaries.spaces_owed,
        waits_on=gateway.waits_on,
    )
)
