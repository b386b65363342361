"""The reflect job, and what else starts a reflection."""

import time
from collections.abc import Sequence
from itertools import chain
from typing import Any
from uuid import UUID

from django.db.models import QuerySet
from django.utils.translation import gettext

from memory.conversations.models import Round
from memory.episodes import backlog as episodes
from memory.erasure.retention import failing_rounds
from memory.identity import access
from memory.identity.access import Actor
from memory.identity.models import Space
from memory.jobs import runner
from memory.jobs.definitions import PartlyFailed, Run
from memory.memories.models import Memory
from memory.transfer.uploads.models import Import
from reflection.hearing import written
from reflection.learning import backlog, details, earlier_events
from reflection.learning.reflecting import reflect_on

SLICE_SECONDS = 3.0


def spaces_due(forced: bool) -> list[UUID]:
    owed = _owed(forced=forced)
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
        if counts["rounds"]:
            runner.wake(episodes.JOB, run.unit)
        if thread.stream.imported and not run.forced and backlog.running_imports().exists():
            break  # Someone is waiting for an import, so old history gets one batch from each sweep.
        if time.monotonic() < deadline:
            continue
        if run.counts["failed"] and not run.forced:
            break  # The sweep brings the rest.
        if not counts["failed"]:  # A forced run's next slice begins with the same failing rounds, so this one goes on.
            return True
    is_more = _catch_up(run, deadline)
    if (failed := run.counts["failed"]) and not (is_more and run.forced):
        reason = gettext("Rounds that could not be learned from, and will be tried again: %(count)s.")
        raise PartlyFailed(reason % {"count": failed})
    return is_more_written or is_more


def _catch_up(run: Run, deadline: float) -> bool:
    """Returns whether more is left."""
    space_id = UUID(run.unit)
    # What is new goes before what an upgrade left, whose events then need reading in their turn.
    earlier = earlier_events.read(Round.objects.filter(space=space_id))
    for counts in chain(details.read(space_id), earlier, details.read(space_id)):
        run.counts.update(counts)
        if time.monotonic() > deadline:
            return True
    return False


def spaces_failing() -> list[UUID]:
    return list(failing_rounds().values_list("space_id", flat=True).distinct())


def reflect_after_import(upload: Import) -> None:
    if upload.messages:
        runner.wake(backlog.JOB, upload.space_id)


def hear_written(space: Space, memories: Sequence[Memory]) -> None:
    if any(memory.unheard or memory.unread for memory in memories):
        runner.wake(backlog.JOB, space.id)


def reflect_before_cleanup(rounds: QuerySet[Round]) -> None:
    list(reflect_on(rounds, built_in=True))
    list(earlier_events.read(rounds))


def count_owed(actor: Actor) -> int:
    spaces = access.readable_space_ids(actor)
    return sum(rows.filter(space__in=spaces).count() for rows in _owed(forced=False))


def _owed(*, forced: bool) -> list[QuerySet[Any]]:
    memories, signals = details.unread()
    return [
        backlog.due_rounds(forced=forced),
        written.unheard(),
        memories.filter(unheard=""),
        signals,
        earlier_events.unread(),
    ]
