"""Writes passages. Every write to Daybook comes through here, so it is plain SQL."""

from collections.abc import Iterable, Sequence
from datetime import datetime
from itertools import chain
from typing import Any, NamedTuple
from uuid import UUID

from django.db import transaction
from django.utils import timezone
from psycopg.rows import namedtuple_row

from memory.ai import embedder
from memory.core import sql
from memory.core.base_models import Row
from memory.core.batching import batched
from memory.index import vectors
from memory.index.entries import Reading
from memory.jobs import runner

_BATCH = 500


class NewPassage(NamedTuple):
    """These are the columns of `Passage` that follow from its source."""

    source_id: UUID
    space_id: UUID
    thread: int
    position: int
    start: int
    at: datetime
    label: str
    text: str
    traits: int
    length: int
    first_day: int
    last_day: int
    terms: bytes


_DELETE = """
    DELETE FROM memory_passage WHERE {source}_id = ANY(%(ids)s::uuid[])
    RETURNING id, space_id, {source}_id AS source_id, position, label, text, embedded_by, embedding::text, word_bits
"""
_INSERT = """
    INSERT INTO memory_passage (
        {source}_id, space_id, thread, position, start, at, label, text, traits, length, first_day, last_day, terms,
        embedded_by, embedding, word_bits, id, created_at
    ) VALUES (
        %s, %s, %s, %s, %s, %s, %s, %s, %s, %s, %s, %s, %s,
        %s, %s::halfvec, %s, coalesce(%s, nextval('memory_passage_id_seq')), %s
    )
"""
_READINGS = """
    SELECT {source}_id, label, text, traits, length, first_day, last_day, terms
    FROM memory_passage WHERE {source}_id = ANY(%(ids)s::uuid[])
"""
_NO_VECTORS = ("", None, b"")


def stored_readings(kind: str, sources: Sequence[Row]) -> dict[tuple[UUID, str, str], Reading]:
    """Returns what the index holds on these sources' passages, keyed by source id, label and text."""
    rows = sql.fetch(_READINGS.format(source=kind), {"ids": [source.id for source in sources]})
    return {(source_id, label, text): Reading(*reading) for source_id, label, text, *reading in rows}


@transaction.atomic(savepoint=False)
def replace_passages(kind: str, sources: Sequence[Row], groups: Iterable[Iterable[NewPassage]]) -> None:
    earlier = sql.fetch(_DELETE.format(source=kind), {"ids": [source.id for source in sources]}, namedtuple_row)
    # Text that hasn't changed keeps its vectors, so appending to a long note costs one piece.
    known = {(row.label, row.text): (row.embedded_by, row.embedding, row.word_bits) for row in earlier}
    # A piece keeps its id, so that a search that ranked it a moment ago can still read it.
    ids = {(row.space_id, row.source_id, row.position): row.id for row in earlier}
    model, now, owing = embedder.describe(), timezone.now(), set()

    def values(passage: NewPassage) -> tuple[Any, ...]:
        embedded = known.get((passage.label, passage.text), _NO_VECTORS)
        if model and embedded[0] != model:
            owing.add(passage.space_id)
        return (*passage, *embedded, ids.get((passage.space_id, passage.source_id, passage.position)), now)

    for batch in batched(map(values, chain.from_iterable(groups)), _BATCH):
        sql.execute_each(_INSERT.format(source=kind), batch)
    for space_id in owing:
        runner.wake(vectors.JOB, space_id)
