"""The reflect job, and the events that it answers."""

import time
from typing import Any
from uuid import UUID

from django.db.models import Model, QuerySet
from django.db.models.signals import post_save
from django.dispatch import receiver
from django.utils import timezone
from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _

from memory.ai.llm import gateway
from memory.conversations import hooks
from memory.conversations.models import Round
from memory.erasure.retention import failing_rounds
from memory.identity.access import Actor
from memory.jobs import runner
from memory.jobs.definitions import Job, PartlyFailed, Run, register
from memory.memories.hooks import classifier
from memory.memories.models import Memory
from memory.notes.models import Note
from memory.transfer.uploads.models import Import
from reflection.extraction.builtin import guess_kind
from reflection.extraction.severity import severity_of
from reflection.learning import backlog, unlearning
from reflection.learning.reflecting import reflect_on

TURN_SECONDS = 3.0


def spaces_due(forced: bool) -> list[UUID]:
    return list(backlog.due_rounds(forced=forced).values_list("space_id", flat=True).distinct())


def reflect(run: Run) -> bool:
    deadline = time.monotonic() + TURN_SECONDS
    for thread, counts in reflect_on(backlog.due_rounds(forced=run.forced).filter(space_id=run.unit)):
        run.counts.update(counts)
        if thread.stream.imported and not run.forced and backlog.running_imports().exists():
            break  # Someone is waiting for an import, so old history gets one batch from each sweep.
        if time.monotonic() < deadline:
            continue
        if run.counts["failed"] and not run.forced:
            break  # The sweep brings the rest.
        if not counts["failed"]:  # A forced run's next turn begins with the same failing rounds, so this one goes on.
            return True
    if failed := run.counts["failed"]:
        reason = gettext("Rounds that could not be learned from, and will be tried again: %(count)s.")
        raise PartlyFailed(reason % {"count": failed})
    return False


def spaces_failing() -> list[UUID]:
    return list(failing_rounds().values_list("space_id", flat=True).distinct())


register(
    Job(
        backlog.JOB,
        _("Learn from conversations"),
        reflect,
        due=spaces_due,
        waits_on=gateway.waits_on,
        failing=spaces_failing,
    )
)
classifier.kind_of, classifier.severity_of = guess_kind, severity_of


@receiver(post_save, sender=Import)
def reflect_after_import(instance: Import, **_details: Any) -> None:
    if instance.finished_at and instance.messages:
        runner.wake(backlog.JOB, instance.space_id)


@receiver(hooks.rounds_expiring)
def reflect_before_cleanup(rounds: QuerySet[Round], **_details: Any) -> None:
    list(reflect_on(rounds, built_in=True))


@receiver(hooks.round_marked_error)
def withdraw_learned(actor: Actor, round: Round, **_details: Any) -> None:
    unlearning.withdraw(actor, round)


@receiver(hooks.round_restored)
def reinstate_learned(actor: Actor, round: Round, **_details: Any) -> None:
    unlearning.reinstate(actor, round)
    # A reflection that is under way doesn't know that some of what it stored was taken back.
    Round.objects.filter(id=round.id).update(reflect_after=timezone.now())
    runner.wake(backlog.JOB, round.space_id)


@receiver(hooks.count_learned)
def count_learned(actor: Actor, rounds: QuerySet[Round], **_details: Any) -> dict[type[Model], int]:
    return {Memory: unlearning.count_learned(actor, rounds), Note: unlearning.count_notes(actor, rounds)}


@receiver(hooks.erase_learned)
def erase_learned(actor: Actor, rounds: QuerySet[Round], **_details: Any) -> dict[type[Model], int]:
    return {Memory: unlearning.erase_learned(actor, rounds)}


@receiver(hooks.trash_learned)
def trash_learned(actor: Actor, rounds: QuerySet[Round], **_details: Any) -> dict[type[Model], int]:
    return {Memory: unlearning.trash_learned(actor, rounds)}
