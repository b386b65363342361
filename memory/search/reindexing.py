"""Indexes sources again: all of them on command, and after an upgrade those whose passages it has outdated."""

import time
from collections.abc import Callable, Iterable
from typing import Any
from uuid import UUID

from django.db import transaction
from django.db.models import QuerySet

from memory.conversations.indexing import index_messages
from memory.conversations.models import Message
from memory.episodes.indexing import index_episodes
from memory.episodes.models import Episode
from memory.identity import access
from memory.identity.access import Actor
from memory.index.models import Passage
from memory.jobs.definitions import Run
from memory.memories.indexing import index_memories
from memory.memories.models import Memory
from memory.notes.indexing import index_notes
from memory.notes.models import Note

SLICE_SECONDS = 4
# Edits wait for the rows that are locked at once, so notes, which can be long, go one by one.
_INDEXERS: list[tuple[type[Note | Memory | Message | Episode], Callable[[list[Any]], None], int]] = [
    (Note, index_notes, 1),
    (Memory, index_memories, 50),
    (Message, index_messages, 50),
    (Episode, index_episodes, 50),
]


def rebuild() -> int:
    """Indexes everything again, a batch at a time, while search keeps answering. Returns the number of sources."""
    total = 0
    for model, index, at_once in _INDEXERS:
        last = UUID(int=0)
        while batch := _index_first(model._default_manager.filter(id__gt=last), index, at_once):
            total, last = total + len(batch), batch[-1]
    return total


def sources_to_reindex(actor: Actor) -> int:
    outdated = Passage.objects.filter(outdated=True, space__in=access.readable_space_ids(actor))
    return outdated.values("message", "note", "memory", "episode").distinct().count()


def spaces_to_reindex(forced: bool) -> Iterable[UUID]:
    return Passage.objects.filter(outdated=True).values_list("space_id", flat=True).distinct()


def reindex_some(run: Run) -> bool:
    deadline = time.monotonic() + SLICE_SECONDS
    outdated = Passage.objects.filter(outdated=True, space=UUID(run.unit))
    for model, index, at_once in _INDEXERS:
        sources = model._default_manager.filter(id__in=outdated.values(str(model._meta.model_name)))
        while batch := _index_first(sources, index, at_once):
            run.counts["sources"] += len(batch)
            if time.monotonic() > deadline:
                return True
    return False


@transaction.atomic
def _index_first(sources: QuerySet[Any], index: Callable[[list[Any]], None], count: int) -> list[UUID]:
    """The lock makes sure that what is indexed hasn't been edited or erased meanwhile."""
    batch = list(sources.order_by("id").select_for_update(no_key=True)[:count])
    index(batch)
    return [source.id for source in batch]
