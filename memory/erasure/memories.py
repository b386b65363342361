"""Erases memories with all that says the same. Callers have checked the rights, and opened a transaction."""

from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from typing import Any
from uuid import UUID

from django.db.models import Q, QuerySet

from memory import access, registry
from memory.access import Actor
from memory.erasure import log, quotes, traces
from memory.erasure.counts import Counts
from memory.erasure.locks import lock_imports_and_streams
from memory.memories import burial, corrections
from memory.memories.ledger import Ledger, open_ledger
from memory.memories.models import Memory, MemoryChange, MemorySource
from memory.registry import Erased
from memory.rounds.models import Message
from memory.spaces.models import Space

Reason, Status = MemoryChange.Reason, Memory.Status


def erase_everywhere(actor: Actor, memory: Memory) -> Counts:
    """With its twins, its shared copies where the actor may write, and its words in every message."""
    counts, reached = Counts(), Memory.objects.filter(id=memory.id)
    while rows := list(reached.select_related("space").order_by("space")):
        copy_ids: set[UUID] = set()
        for space in dict.fromkeys(row.space for row in rows):
            lock_imports_and_streams([space.id])
            with open_ledger(space, actor) as ledger:
                ids = _with_twins(space, _with_origins(space, {row.id for row in rows if row.space == space}))
                copy_ids |= set(Memory.objects.filter(shared_from__in=ids).values_list("id", flat=True))
                counts += _erase(ledger, ids, holders=_find_holders(ids, everywhere=True), everywhere=True)
        reached = access.writable(actor, Memory).filter(id__in=copy_ids)
    return counts


def erase_trashed(actor: Actor, space: Space) -> Counts:
    """What is still in force stays, though it be a twin or a copy."""
    lock_imports_and_streams([space.id])
    with open_ledger(space, actor) as ledger:
        ids = set(Memory.objects.filter(space=space, status=Status.TRASHED).values_list("id", flat=True))
        return _erase(ledger, ids, holders=_find_holders(ids, everywhere=False)) if ids else Counts()


def erase_exactly(actor: Actor | None, memories: QuerySet[Memory], *, everywhere: bool = False) -> Counts:
    """For memories whose messages go too, or have been seen to."""
    counts = Counts()
    for space in list(Space.objects.filter(id__in=memories.values("space")).order_by("id")):
        with open_ledger(space, actor) as ledger:
            ids = set(memories.filter(space=space).values_list("id", flat=True))
            counts += _erase(ledger, _with_origins(space, ids), holders={}, everywhere=everywhere)
    return counts


def unlearn(actor: Actor | None, message: Message) -> Counts:
    """A memory that was also said elsewhere stays, without this message's quote."""
    counts = Counts()
    with open_ledger(message.space, actor) as ledger:
        for memory_id in set(message.memory_sources.values_list("memory", flat=True)):
            if not (memory := Memory.objects.filter(id=memory_id).first()):
                continue
            copies = (access.writable(actor, Memory) if actor else Memory.objects.none()).filter(shared_from=memory)
            lost = memory.sources.filter(message=message)
            if lost.count() == memory.sources.count():
                counts += erase_exactly(actor, copies) + erase_exactly(actor, Memory.objects.filter(id=memory_id))
                continue
            said = MemorySource.objects.filter(memory__shared_from=memory, at=message.at)
            said.filter(quote__in=lost.values("quote")).update(quote=memory.text)
            times_said = max(memory.times_said - lost.delete()[0], 1)
            ledger.change(memory, Reason.SOURCE_ERASED, times_said=times_said)
    return counts


def _with_origins(space: Space, ids: set[UUID]) -> set[UUID]:
    while more := {origin for find in registry.origin_finders for origin in find(space, ids)} - ids:
        ids = ids | more
    return ids


def _with_twins(space: Space, ids: set[UUID]) -> set[UUID]:
    """The same words under another data source or status, and whatever else from the same message holds them."""
    same = Q(id__in=ids)
    for memory in _each(ids):
        same |= Q(text=memory.text, own=memory.own) & (Q() if memory.own else Q(speaker=memory.speaker))
        same |= Q(text__contains=memory.text, sources__message__in=memory.sources.values("message"))
    return set(Memory.objects.filter(same, space=space).values_list("id", flat=True))


def _find_holders(ids: Collection[UUID], *, everywhere: bool) -> dict[UUID, set[str]]:
    holders: dict[UUID, set[str]] = defaultdict(set)
    for memory in _each(ids):
        for message_id, texts in quotes.find_holders(memory, everywhere=everywhere):
            holders[message_id] |= texts
    return holders


def _erase(ledger: Ledger, ids: set[UUID], *, holders: dict[UUID, set[str]], everywhere: bool = False) -> Counts:
    """`holders` are messages, with the texts to blank. With `everywhere`, signals and reasoning in the words go too."""
    space, texts = ledger.space, set()
    for memory in _each(ids):
        texts |= quotes.wordings(memory)
        _bury(memory)
        quotes.blank_in_siblings(memory, besides=ids)
    for eraser in registry.memory_erasers:
        eraser(space, ids)
    going, messages = Memory.objects.filter(id__in=ids), Message.objects.filter(id__in=holders)
    statements = {text for found in holders.values() for text in found}
    if everywhere:
        statements |= quotes.distinctive(texts)
        quotes.drop_items_that_quote(space.id, texts)
    rows: Sequence[QuerySet[Any]] = (going, messages)
    counts = traces.erase(Erased(space, rows, texts=texts, quotes=statements))
    traces.bury_rows(space.id, ids)
    log.record(log.Kind.MEMORY, ids, everywhere=everywhere)

    # All leave force before any is released, so that none comes back in the place of another.
    going.update(status=Status.TRASHED)
    for correction in going.filter(supersedes__isnull=False).distinct():
        corrections.take_out_of_force(ledger, correction, status=Status.TRASHED, reason=Reason.TRASHED)
    going.delete()

    for message in messages.iterator(chunk_size=50):
        quotes.blank(message, holders[message.id])
    quotes.renew(set(messages.values_list("round", flat=True)))
    return counts + Counts(memories=len(ids), quotes=len(holders))


def _bury(memory: Memory) -> None:
    """Each wording that it has had, since a file or a message somewhere may hold any of them."""
    for text in {memory.text, *memory.history.values_list("text", flat=True)}:
        memory.text = text
        burial.bury(memory)


def _each(ids: Collection[UUID]) -> Iterator[Memory]:
    return Memory.objects.filter(id__in=ids).iterator(chunk_size=200)
