"""Gives passages their vectors. A passage is owed them until it records the embedder that is set."""

import time
from collections.abc import Iterable
from uuid import UUID

from django.conf import settings
from django.db.models import Q, QuerySet
from pgvector import HalfVector

from memory.ai import embedder
from memory.core import sql
from memory.identity import access
from memory.identity.access import Actor
from memory.index.entries import Trait
from memory.index.models import Passage
from memory.jobs.definitions import Run
from memory.language.retelling import retell

JOB = "embed"
BATCH = 128
SLICE_SECONDS = 4

# A row that another transaction holds is being replaced or deleted, so waiting for it could only deadlock.
# One that was written again since it was read has other text.
_STORE = """
    UPDATE memory_passage passage
    SET embedding = new.vector::halfvec, word_bits = new.bits, embedded_by = %(model)s,
        written = pg_current_xact_id()::text::bigint
    FROM unnest(%(ids)s::bigint[], %(vectors)s::text[], %(bits)s::bytea[], %(written)s::bigint[])
        AS new(id, vector, bits, written)
    WHERE passage.id = new.id AND passage.written = new.written
      AND passage.id IN (SELECT id FROM memory_passage WHERE id = ANY(%(ids)s::bigint[]) FOR UPDATE SKIP LOCKED)
"""


def owed(space_ids: Iterable[UUID]) -> int:
    """Counts the passages of these spaces that wait for the embedder."""
    return _owing().filter(space_id__in=space_ids).count()


def passages_without_vectors(actor: Actor) -> int:
    return owed(access.readable_space_ids(actor))


def spaces_owed(forced: bool) -> list[UUID]:
    return list(_owing().values_list("space_id", flat=True).distinct())


def waits_on(unit: str) -> str:
    return "embedder" if settings.DAYBOOK_EMBEDDER_URL else ""


def embed_some(run: Run) -> bool:
    deadline = time.monotonic() + SLICE_SECONDS
    owing = _owing().filter(space_id=run.unit).values_list("id", "written", "label", "text", "traits", named=True)
    while batch := list(owing[:BATCH]):
        model = embedder.get()
        assert model
        texts = [retell(row.label, row.text, is_speaker=bool(row.traits & Trait.HAS_SPEAKER)) for row in batch]
        embeddings = model.embed_passages(texts)
        values = {
            "model": model.name,
            "ids": [row.id for row in batch],
            "written": [row.written for row in batch],
            "vectors": [HalfVector(embedding.vector).to_text() for embedding in embeddings],
            "bits": [embedding.word_bits() for embedding in embeddings],
        }
        run.counts["passages"] += sql.execute(_STORE, values)
        if time.monotonic() > deadline:
            return True
    return False


def _owing() -> QuerySet[Passage]:
    model = embedder.describe()
    # Two ranges can use the index, which "not equal" can't.
    return (
        Passage.objects.filter(Q(embedded_by__lt=model) | Q(embedded_by__gt=model)) if model else Passage.objects.none()
    )
