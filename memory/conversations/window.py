"""The last rounds of a conversation are shown verbatim. One that leaves that window is owed a summary."""

from django.conf import settings

from memory.conversations.models import Thread
from memory.core import sql
from memory.jobs import runner

SUMMARY_JOB = "summarise"

_QUEUE_SUMMARIES = """
    UPDATE memory_round SET summary_due = true
    WHERE thread_id = %(thread)s AND outcome <> 'error' AND summary_method = '' AND NOT summary_due AND index <= (
        SELECT index FROM memory_round WHERE thread_id = %(thread)s AND outcome <> 'error'
        ORDER BY index DESC OFFSET %(size)s LIMIT 1
    )
"""


def queue_summaries(thread: Thread) -> None:
    size = settings.DAYBOOK_VERBATIM_ROUNDS
    if thread.last_index <= size or thread.stream.imported:
        return
    if sql.execute(_QUEUE_SUMMARIES, {"thread": thread.id, "size": size}):
        runner.wake(SUMMARY_JOB, thread.space_id)
