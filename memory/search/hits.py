"""Reads what a search shows of the passages that it ranked."""

import json
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from datetime import datetime
from uuid import UUID

from memory.core import sql
from memory.core.validators import Metadata


@dataclass(frozen=True)
class Explanation:
    points: dict[str, float]  # By group of features. Their sum decides the rank.
    matched: list[str]  # The words of the query that the passage holds.
    aliases: list[str]  # The glossary's words that it holds.
    period: str | None  # The days that the query was read to mean, as "first/last".
    corrects: bool  # It was moved up, to stand before a hit that it corrects.


@dataclass(frozen=True)
class Hit:
    id: UUID  # The note's, message's or memory's own.
    kind: str
    space: UUID
    text: str  # The piece that matched, exactly as it stands in the source from `start`.
    start: int
    at: datetime
    source_id: str | None
    speaker: str | None
    role: str | None
    data_source: str | None
    conversation: str | None
    thread_id: UUID | None
    sequence: int | None
    title: str | None
    path: str | None
    status: str | None  # A memory's.
    version: int | None  # A note's or a memory's.
    metadata: Metadata
    score: float = 0.0
    relevance: float = 0.0
    explanation: Explanation | None = None


class Hits(list[Hit]):
    """Best first. `degraded`: a model that the search should have had was out, so a paraphrase may be missing."""

    def __init__(self, hits: Iterable[Hit] = (), *, degraded: bool = False) -> None:
        super().__init__(hits)
        self.degraded = degraded


# The look-ups are lateral so that planning stays quick: a flat join of these tables takes longer to plan than to run.
_HITS = """
    SELECT passage.id, coalesce(message_id, note_id, memory_id),
        CASE WHEN message_id IS NOT NULL THEN 'message' WHEN note_id IS NOT NULL THEN 'note' ELSE 'memory' END,
        passage.space_id, passage.text, passage.start, passage.at,
        nullif(message.source_id, ''), nullif(coalesce(message.speaker, memory.speaker), ''), message.role,
        nullif(coalesce(message.data_source, memory.data_source), ''), nullif(message.conversation, ''),
        message.thread_id, message.sequence, note.title, note.path, memory.status,
        coalesce(note.version, memory.version),
        coalesce(message.metadata, note.metadata, memory.metadata)::text
    FROM memory_passage passage
    LEFT JOIN LATERAL (
        SELECT source_id, speaker, role, thread_id, sequence,
            (SELECT metadata FROM memory_round WHERE id = round_id) || metadata AS metadata,
            (SELECT conversation FROM memory_thread WHERE id = thread_id),
            (SELECT data_source FROM memory_stream
                WHERE id = (SELECT stream_id FROM memory_thread WHERE id = thread_id))
        FROM memory_message WHERE id = message_id LIMIT 1
    ) message ON true
    LEFT JOIN LATERAL (SELECT title, path, version, metadata FROM memory_note WHERE id = note_id LIMIT 1) note ON true
    LEFT JOIN LATERAL (
        SELECT speaker, data_source, status, version, metadata FROM memory_memory WHERE id = memory_id LIMIT 1
    ) memory ON true
    WHERE passage.id = ANY(%(ids)s::bigint[])
"""


def read_hits(passage_ids: Sequence[int], space_ids: Sequence[UUID]) -> dict[int, Hit]:
    """A passage that was deleted a moment ago is missing."""
    rows = sql.fetch(_HITS, {"ids": passage_ids})
    hits = {row[0]: Hit(*(*row[1:-1], json.loads(row[-1]))) for row in rows}
    return {number: hit for number, hit in hits.items() if hit.space in space_ids}


def was_written_before(passage_id: int, moment: datetime) -> bool:
    query = "SELECT 1 FROM memory_passage WHERE id = %(id)s AND created_at < %(moment)s"
    return bool(sql.fetch(query, {"id": passage_id, "moment": moment}))


def read_word_bits(passage_ids: Sequence[int], model: str) -> list[bytes]:
    query = "SELECT id, embedded_by, word_bits FROM memory_passage WHERE id = ANY(%(ids)s::bigint[])"
    found = {
        number: bits for number, embedded_by, bits in sql.fetch(query, {"ids": passage_ids}) if embedded_by == model
    }
    return [found.get(number, b"") for number in passage_ids]


def read_labels_and_texts(passage_ids: Sequence[int]) -> list[tuple[str, str]]:
    query = "SELECT id, label, text FROM memory_passage WHERE id = ANY(%(ids)s::bigint[])"
    found = {number: (label, content) for number, label, content in sql.fetch(query, {"ids": passage_ids})}
    return [found.get(number, ("", "")) for number in passage_ids]
