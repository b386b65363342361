"""Reads stored memories and signals for names, profile fields and amounts, however they came to be stored."""

import logging
from collections import Counter
from collections.abc import Iterator, Sequence
from uuid import UUID

from django.db import DatabaseError
from django.db.models import QuerySet

from memory.ai.encoders.base import threads
from memory.identity.models import Space
from memory.identity.spaces.policy import Definition
from memory.language.amounts import read_amount
from memory.language.sentences import split_sentences
from memory.memories.events import Amount
from memory.memories.ledger import open_ledger
from memory.memories.models import Memory
from reflection.entities import linking
from reflection.profile import fields, filling
from reflection.profile.merging import merge_memories
from reflection.reader import loading
from reflection.reader.model import Reader, Reading
from reflection.signals.models import Signal

logger = logging.getLogger(__name__)

AT_ONCE = 16
# In bytes. A longer text is read by sentence, and only its first few.
_READ_WHOLE, _MOST_SENTENCES = 300, 8


def unread() -> tuple[QuerySet[Memory], QuerySet[Signal]]:
    """With no reader they wait, and nothing is owed."""
    if not loading.is_ready():
        return Memory.objects.none(), Signal.objects.none()
    return Memory.objects.exclude(unread=""), Signal.objects.filter(unread=True)


def read(space_id: UUID) -> Iterator[Counter[str]]:
    """Goes in the order said, since each is linked to the entities of those before it. Yields each batch's counts."""
    waiting = [
        rows.filter(space=space_id).select_related("space__application").order_by("at", "created_at")
        for rows in unread()
    ]
    while (batch := [row for rows in waiting for row in rows[:AT_ONCE]]) and (reader := loading.get()):
        batch = sorted(batch, key=lambda row: row.at)[:AT_ONCE]
        readings = [threads.submit(_read_text, reader, row) for row in batch]
        for row, reading in zip(batch, readings, strict=True):
            try:
                _store(reader, row, reading.result())
            except DatabaseError:
                raise
            except Exception:
                # It is stored all the same, and must not hold up those behind it.
                logger.exception("%s could not be read for names and fields.", row.id)
                _mark_read(row)
        yield Counter(read=len(batch))


def follow_edits(space: Space, memories: Sequence[Memory]) -> None:
    if reworded := [memory for memory in memories if memory.version > 1 and memory.unread]:
        linking.drop_unsaid(reworded)
        fields.drop_unsaid(reworded)


def _read_text(reader: Reader, row: Memory | Signal) -> list[Reading]:
    """What Dream wrote is about what its sources are about."""
    is_skipped = isinstance(row, Memory) and (row.method == Memory.Method.DREAM or row.unread == Memory.Unread.FIELDS)
    return [] if is_skipped else [reader.read(text) for text in _pieces(row.text)]


def _pieces(text: str) -> list[str]:
    return (
        [text] if len(text.encode()) <= _READ_WHOLE else [each.text for each in split_sentences(text)[:_MOST_SENTENCES]]
    )


def _store(reader: Reader, row: Memory | Signal, readings: Sequence[Reading]) -> None:
    custom = fields.custom_fields_for(row) if isinstance(row, Memory) else {}
    values = _field_values(reader, row, readings, custom) if isinstance(row, Memory) else {}
    named = [each for reading in readings for each in reading.named if each.name != values.get("name")]
    links = linking.plan(row, named) if readings else []
    amount = _amount(reader, row, readings) if isinstance(row, Memory) and readings else None
    with open_ledger(row.space):
        is_redefined = isinstance(row, Memory) and fields.custom_fields_for(row) != custom
        if is_redefined or not _mark_read(row):
            return
        if readings:
            linking.apply(row, links)
        if isinstance(row, Memory):
            row.refresh_from_db()
            if amount:
                Memory.objects.filter(id=row.id, amount=None).update(amount=amount.value, unit=amount.unit)
            fields.store_values(row, values, only_custom=not readings)
            merge_memories(row.space, [row])


def _mark_read(row: Memory | Signal) -> int:
    """One that has changed meanwhile stays unread, and is taken again."""
    if isinstance(row, Signal):
        return Signal.objects.filter(id=row.id, text=row.text).update(unread=False)
    return Memory.objects.filter(id=row.id, text=row.text, kind=row.kind, unread=row.unread).update(unread="")


def _field_values(
    reader: Reader, memory: Memory, readings: Sequence[Reading], custom: dict[str, Definition]
) -> dict[str, str]:
    if not fields.may_give_values(memory) or memory.method == Memory.Method.DREAM:
        return {}
    pieces = [] if memory.happened_on else list(zip(_pieces(memory.text), readings, strict=False))
    said = dict(filling.built_in_values(reader, memory, pieces))
    asked = ((name, reader.value_of(text, **each)) for name, each in custom.items() for text in _pieces(memory.text))
    return said | {name: value for name, value in asked if value}


def _amount(reader: Reader, event: Memory, readings: Sequence[Reading]) -> Amount | None:
    """A correction or an answer has it after the dash. Failing the text, a retelling may give it."""
    if not event.happened_on or event.amount is not None:
        return None
    _before, dash, answer = event.text.rpartition(" — ")
    is_edited = event.history.exclude(text=event.text).exists()
    retold = (
        [] if is_edited else event.sources.filter(is_context=False).values_list("quote", flat=True)[1:_MOST_SENTENCES]
    )
    for reading in (*map(reader.read, [answer] if dash else []), *readings, *map(reader.read, retold)):
        if found := "amount" in reading.values and read_amount(reading.values["amount"], context=event.text):
            return amount if (amount := Amount(*found)).is_storable else None
    return None
