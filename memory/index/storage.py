"""Writes passages. Every write to Daybook comes through here, so it is plain SQL."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from datetime import datetime
from itertools import chain
from typing import Any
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


@dataclass(frozen=True)
class NewPassage(Reading):
    """These are the columns of `Passage` that follow from its source."""

    source_id: UUID
    space_id: UUID
    thread: int
    position: int
    start: int
    at: datetime
    label: str
    text: str


_DELETE = """
    DELETE FROM memory_passage WHERE {source}_id = ANY(%(ids)s::uuid[])
    RETURNING id, space_id, {source}_id AS source_id, position, label, text, embedded_by, embedding::text, word_bits
"""
_INSERT = """
    INSERT INTO memory_passage (
        {source}_id, space_id, thread, position, start, at, label, text, traits, length, first_day, last_day, terms,
        embedded_by, embedding, word_bits, id, created_at
    ) VALUES (
        %(source_id)s, %(space_id)s, %(thread)s, %(position)s, %(start)s, %(at)s, %(label)s, %(text)s,
        %(traits)s, %(length)s, %(first_day)s, %(last_day)s, %(terms)s,
        %(model)s, %(vector)s::halfvec, %(bits)s, coalesce(%(id)s, nextval('memory_passage_id_seq')), %(now)s
    )
"""
_READINGS = """
    SELECT {source}_id, label, text, traits, length, first_day, last_day, terms
    FROM memory_passage WHERE {source}_id = ANY(%(ids)s::uuid[]) AND NOT outdated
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

    def values(passage: NewPassage) -> dict[str, Any]:
        embedded_by, vector, bits = known.get((passage.label, passage.text), _NO_VECTORS)
        if model and embedded_by != model:
            owing.add(passage.space_id)
        kept_id = ids.get((passage.space_id, passage.source_id, passage.position))
        return vars(passage) | {"model": embedded_by, "vector": vector, "bits": bits, "id": kept_id, "now": now}

    for batch in batched(map(values, chain.from_iterable(groups)), _BATCH):
        sql.execute_each(_INSERT.format(source=kind), batch)
    for space_id in owing:
        runner.wake(vectors.JOB, space_id)
