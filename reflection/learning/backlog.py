"""Selects the rounds that are owed reflection."""

from datetime import timedelta

from django.conf import settings
from django.db.models import Q, QuerySet
from django.utils import timezone

from memory.conversations.models import Round
from memory.transfer.uploads.loader import fully_loaded
from memory.transfer.uploads.models import Import

JOB = "reflect"
# A conversation that never goes quiet is reflected on after this many quiet periods all the same.
MOST_QUIET_PERIODS = 12


def unreflected(rounds: QuerySet[Round]) -> QuerySet[Round]:
    return rounds.filter(reflected_at=None).exclude(outcome=Round.Outcome.ERROR)


def due_rounds(*, forced: bool) -> QuerySet[Round]:
    """Imported rounds wait for their import to finish, which settles whose words are whose."""
    importing = Q(thread__stream__imported=True, space__in=running_imports().values("space"))
    rounds = unreflected(fully_loaded(Round.objects.exclude(importing)))
    if forced:
        return rounds
    now, quiet = timezone.now(), timedelta(seconds=settings.DAYBOOK_REFLECT_QUIET_SECONDS)
    return rounds.exclude(reflect_after__gt=now).filter(
        Q(thread__ended_at__isnull=False)
        | Q(thread__stream__imported=True)
        | Q(thread__written_at__lte=now - quiet)
        | Q(created_at__lte=now - quiet * MOST_QUIET_PERIODS)
    )


def running_imports() -> QuerySet[Import]:
    return Import.objects.filter(finished_at=None)
