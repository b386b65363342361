"""The job that makes episodes. After an upgrade, every stored round is owed to it."""

import logging
import time
from collections import Counter
from collections.abc import Iterator
from uuid import UUID

from django.db import DatabaseError
from django.db.models import QuerySet

from memory.conversations.models import Round
from memory.episodes.backlog import unread
from memory.identity import access
from memory.identity.access import Actor
from memory.jobs.definitions import Run
from memory.transfer.uploads.loader import fully_loaded
from reflection.episodes import drafting, saving, sittings

logger = logging.getLogger(__name__)

SLICE_SECONDS = 3.0


def spaces_due(forced: bool) -> list[UUID]:
    return list(_owed().values_list("space_id", flat=True).distinct())


def count_owed(actor: Actor) -> int:
    return _owed().filter(space__in=access.readable_space_ids(actor)).count()


def make_some(run: Run) -> bool:
    deadline = time.monotonic() + SLICE_SECONDS
    for counts in _make(_owed().filter(space_id=run.unit), built_in=False):
        run.counts.update(+counts)
        if time.monotonic() > deadline:
            return True
    return False


def make_before_cleanup(rounds: QuerySet[Round]) -> None:
    list(_make(unread(rounds), built_in=True))


def _owed() -> QuerySet[Round]:
    return unread(fully_loaded(Round.objects.all()))


def _make(rounds: QuerySet[Round], *, built_in: bool) -> Iterator[Counter[str]]:
    while sitting := sittings.first_of(rounds):
        messages = sitting.messages()
        try:
            draft = drafting.draft(sitting, messages, built_in=built_in)
        except (DatabaseError, OSError):
            raise
        except Exception:  # The same words would fail again, and hold up the whole space.
            logger.exception("No episode could be made of round %s.", sitting.rounds[-1].id)
            yield saving.save(sitting, messages, None, keep=True) + Counter(failed=1)
        else:
            yield saving.save(sitting, messages, draft)
