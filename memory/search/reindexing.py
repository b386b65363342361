from collections.abc import Callable
from typing import TypeVar
from uuid import UUID

from django.db import transaction

from memory.conversations.indexing import index_messages
from memory.conversations.models import Message
from memory.memories.indexing import index_memories
from memory.memories.models import Memory
from memory.notes.indexing import index_notes
from memory.notes.models import Note

Source = TypeVar("Source", Message, Note, Memory)


def rebuild() -> int:
    """Indexes everything again, a batch at a time, while search keeps answering. Returns the number of sources."""
    return _rebuild(Note, index_notes, 1) + _rebuild(Memory, index_memories, 50) + _rebuild(Message, index_messages, 50)


def _rebuild(model: type[Source], index: Callable[[list[Source]], None], at_once: int) -> int:
    """Locks `at_once` rows at a time. Edits wait for that, so notes, which can be long, go one by one."""
    total, last = 0, UUID(int=0)
    while True:
        with transaction.atomic():
            rest = model._default_manager.filter(id__gt=last).order_by("id")
            batch = list(rest.select_for_update(no_key=True)[:at_once])
            index(batch)
        if not batch:
            return total
        total, last = total + len(batch), batch[-1].id
