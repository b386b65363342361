"""Every change of a memory goes through a ledger, which keeps its history, audit rows and index in step."""

import hashlib
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import Any
from uuid import UUID

from django.db import connection, transaction
from django.utils import timezone

from memory.identity import audit
from memory.identity.access import Actor
from memory.identity.models import AuditEvent, Space
from memory.language import statements
from memory.language.statements.version import KEYS_VERSION
from memory.memories import events, hooks
from memory.memories.indexing import index_memories
from memory.memories.models import Memory, MemoryChange

_INDEXED_FIELDS = {"text", "at", "status", "stage", "metadata", "project", "data_source"}
_VERSIONED_FIELDS = ("version", "text", "kind", "status", "stage", "kept", *events.DETAILS)
_EDITABLE_FIELDS = ("text", "kind", "category", "stage", "metadata", "project", "data_source", "at", *events.DETAILS)
_BY_DREAM = (MemoryChange.Reason.DISTILLED, MemoryChange.Reason.REBUILT)


@dataclass
class Ledger:
    """With no actor, the changes are Daybook's own."""

    space: Space
    actor: Actor | None
    memories: dict[UUID, Memory] = field(default_factory=dict)
    _to_index: set[UUID] = field(default_factory=set)
    _events: list[AuditEvent] = field(default_factory=list)

    def add(self, memory: Memory, reason: str) -> None:
        memory.lookup_keys = self.lookup_keys(memory.text, by_dream=reason in _BY_DREAM)
        memory.keys_version = KEYS_VERSION
        memory.save(force_insert=True)
        self._to_index.add(memory.id)
        self._record(memory, reason, cause=None)

    def change(self, memory: Memory, reason: str, *, cause: Memory | None = None, **fields: Any) -> None:
        """`memory` must have been read since the ledger was opened."""
        # Any other reason says by itself what changed.
        before = audit.snapshot(memory, *_EDITABLE_FIELDS) if reason == MemoryChange.Reason.EDITED else None
        if "text" in fields:
            fields["lookup_keys"] = self.lookup_keys(fields["text"], by_dream=reason in _BY_DREAM)
            fields |= {"keys_version": KEYS_VERSION, "unread": Memory.Unread.ALL}
        if "stage" in fields:
            fields.setdefault("staged_at", timezone.now())
        if fields.keys() & {"text", "stage"}:
            fields.setdefault("summary", "")
        for name, value in fields.items():
            setattr(memory, name, value)
        memory.version += 1
        memory.save(update_fields=[*fields, "version"])
        if fields.keys() & _INDEXED_FIELDS:
            self._to_index.add(memory.id)
        details = {"changes": audit.changes_since(before, memory)} if before else {}
        self._record(memory, reason, cause=cause, **details)

    def forget(self, memory: Memory) -> None:
        """Drops a memory that is about to be deleted, so that closing the ledger doesn't index or announce it."""
        self.memories.pop(memory.id, None)
        self._to_index.discard(memory.id)

    def hashes(self, keys: Iterable[str]) -> list[int]:
        """The hashes differ by space, so that a lookup meets no other space's rows."""
        return [_hash(self.space.id, key) for key in keys]

    def lookup_keys(self, text: str, *, by_dream: bool) -> list[int]:
        """What Dream wrote has no keys: twins and corrections meet its sources, and it follows those."""
        return [] if by_dream else self.hashes(statements.read(text).filed_under)

    def _record(self, memory: Memory, reason: str, *, cause: Memory | None, **details: audit.Detail) -> None:
        self.memories[memory.id] = memory
        state = {name: getattr(memory, name) for name in _VERSIONED_FIELDS}
        user = self.actor.user if self.actor else None
        MemoryChange.objects.create(memory=memory, reason=reason, user=user, cause=cause, **state)
        if self.actor:
            self._events.append(audit.event(self.actor, f"memory.{reason}", memory, **details))

    def close(self) -> None:
        AuditEvent.objects.bulk_create(self._events)
        if self._to_index:
            index_memories(self.memories[memory_id] for memory_id in self._to_index)
        if self.memories:
            changed = list(self.memories.values())
            for hook in hooks.memories_changed:
                hook(self.space, changed)


@contextmanager
def open_ledger(space: Space, actor: Actor | None = None) -> Iterator[Ledger]:
    """Opens a transaction in which nobody else changes the space's memories. Lock streams and rounds before it."""
    with transaction.atomic():
        with connection.cursor() as cursor:
            cursor.execute("SELECT pg_advisory_xact_lock(%s)", [_hash(space.id, "ledger")])
        ledger = Ledger(space, actor)
        yield ledger
        ledger.close()


def _hash(space_id: UUID, key: str) -> int:
    return int.from_bytes(hashlib.blake2b(key.encode(), digest_size=8, salt=space_id.bytes).digest(), signed=True)
