"""The reflect job, and what else starts a reflection."""

import time
from collections.abc import Sequence
from uuid import UUID

from django.db.models import QuerySet
from django.utils.translation import gettext

from memory.conversations.models import Round
from memory.erasure.retention import failing_rounds
from memory.identity import access
from memory.identity.access import Actor
from memory.identity.models import Space
from memory.jobs import runner
from memory.jobs.definitions import PartlyFailed, Run
from memory.memories.models import Memory
from memory.transfer.uploads.models import Import
from reflection.hearing import written
from reflection.learning import backlog
from reflection.learning.reflecting import reflect_on

SLICE_SECONDS = 3.0


def spaces_due(forced: bool) -> list[UUID]:
    owed = backlog.due_rounds(forced=forced), written.unheard()
    return list({space_id for rows in owed for space_id in rows.values_list("space_id", flat=True).distinct()})


def reflect(run: Run) -> bool:
    deadline = time.monotonic() + SLICE_SECONDS
    # Written memories go first, since they wait for no language model. They get half of a slice.
    is_more_written = False
    for counts in written.hear(UUID(run.unit)):
        run.counts.update(counts)
        if is_more_written := time.monotonic() > deadline - SLICE_SECONDS / 2:
            break
    for thread, counts in reflect_on(backlog.due_rounds(forced=run.forced).filter(space_id=run.unit)):
        run.counts.update(counts)
        if thread.stream.imported and not run.forced and backlog.running_imports().exists():
            break  # Someone is waiting for an import, so old history gets one batch from each sweep.
        if time.monotonic() < deadline:
            continue
        if run.counts["failed"] and not run.forced:
            break  # The sweep brings the rest.
        if not counts["failed"]:  # A forced run's next slice begins with the same failing rounds, so this one goes on.
            return True
    if failed := run.counts["failed"]:
        reason = gettext("Rounds that could not be learned from, and will be tried again: %(count)s.")
        raise PartlyFailed(reason % {"count": failed})
    return is_more_written


def spaces_failing() -> list[UUID]:
    return list(failing_rounds().values_list("space_id", flat=True).distinct())


def reflect_after_import(upload: Import) -> None:
    if upload.messages:
        runner.wake(backlog.JOB, upload.space_id)


def hear_written(space: Space, memories: Sequence[Memory]) -> None:
    if any(memory.unheard for memory in memories):
        runner.wake(backlog.JOB, space.id)


def reflect_before_cleanup(rounds: QuerySet[Round]) -> None:
    list(reflect_on(rounds, built_in=True))


def count_owed(actor: Actor) -> int:
    spaces = access.readable_space_ids(actor)
    return sum(rows.filter(space__in=spaces).count() for rows in (backlog.due_rounds(forced=False), written.unheard()))
