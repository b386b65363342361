"""The last rounds of a conversation are shown verbatim. One that leaves that window is owed a summary."""

from django.conf import settings
from django.db.models import QuerySet, Subquery

from memory.jobs import runner
from memory.rounds.models import Round, Thread

SUMMARY_JOB = "summarise"


def usable_rounds(thread: Thread) -> QuerySet[Round]:
    """Newest first."""
    return thread.rounds.exclude(outcome=Round.Outcome.ERROR).order_by("-index")


def queue_summaries(thread: Thread) -> None:
    size = settings.DAYBOOK_VERBATIM_ROUNDS
    if thread.last_index <= size or thread.stream.imported:
        return
    newest_outside = Subquery(usable_rounds(thread).values("index")[size : size + 1])
    left = usable_rounds(thread).filter(index__lte=newest_outside, summary_method="", summary_due=False)
    if left.update(summary_due=True):
        runner.wake(SUMMARY_JOB, thread.space_id)
