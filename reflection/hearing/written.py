"""Hears the memories that came from no conversation: those that were written, shared, edited or brought back."""

import logging
from collections import Counter
from collections.abc import Iterator
from uuid import UUID

from django.db import DatabaseError
from django.db.models import QuerySet

from memory.memories.ledger import open_ledger
from memory.memories.models import Memory, MemoryChange
from reflection.hearing import changes, judging, signals
from reflection.reader import loading
from reflection.reader.model import Reader

logger = logging.getLogger(__name__)

Status = Memory.Status


def unheard() -> QuerySet[Memory]:
    """With no reader they wait, and nothing is owed."""
    return Memory.objects.exclude(unheard="") if loading.is_ready() else Memory.objects.none()


def hear(space_id: UUID) -> Iterator[Counter[str]]:
    """Takes what is new before what an upgrade left, each in the order said. Yields each memory's counts."""
    waiting = unheard().filter(space=space_id).select_related("space").order_by("unheard", "at")
    while (said := waiting.first()) and (reader := loading.get()):
        try:
            counts = _hear(reader, said)
        except DatabaseError:
            raise
        except Exception:
            # It is stored all the same, and must not hold up those behind it.
            logger.exception("Memory %s could not be compared with the others.", said.id)
            counts = Counter(unheard=Memory.objects.filter(id=said.id).update(unheard=""))
        yield counts


def _hear(reader: Reader, said: Memory) -> Counter[str]:
    is_new, counts = said.unheard == Memory.Unheard.NEW, Counter[str]()
    is_live = said.status in (Status.ACCEPTED, Status.PENDING)
    verdicts = judging.judge(reader, said, said.text) if is_live else judging.Verdicts()
    ended = [judging.verdict_on(reader, said.text, each) for each in said.supersedes.all() if is_new]
    later = said.superseded_by
    was_doubted = later and said.history.filter(reason=MemoryChange.Reason.DOUBTED, cause=later).exists()
    own_end = judging.verdict_on(reader, later.text, said, is_known=True) if later and was_doubted else None
    with open_ledger(said.space) as ledger:
        # One that has changed meanwhile stays unheard, and is taken again.
        if not Memory.objects.filter(id=said.id, text=said.text, status=said.status).update(unheard=""):
            return counts
        said.refresh_from_db()
        if own_end:
            changes.keep_spared(ledger, own_end)
        changes.undo_wrong_patterns(ledger, said, ended)
        counts.update(changes.apply(ledger, said, verdicts, may_end=is_new))
        # Learned words have met the signals already, unless they were held for review.
        is_news = said.method == Memory.Method.DIRECT or said.space.policy.hold_for_review
        if is_new and is_news and said.status == Status.ACCEPTED:
            counts.update(signals.apply(ledger, said, said.text, verdicts))
    return counts
