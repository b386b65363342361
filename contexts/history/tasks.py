from django.utils.translation import gettext_lazy as _

from contexts.history import summaries
from memory.ai.llm import gateway
from memory.conversations.window import SUMMARY_JOB
from memory.jobs.definitions import Job, register

register(
    Job(
        SUMMARY_JOB,
        _("Summarise older rounds"),
        summaries.summarise_some,
        due=summaries.spaces_owed,
        waits_on=gateway.waits_on,
    )
)
