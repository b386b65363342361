"""Reads what a search shows of the passages that it ranked."""

from collections.abc import Iterable, Sequence
from dataclasses import MISSING, dataclass, fields
from datetime import datetime
from uuid import UUID

import regex

from memory.core import sql
from memory.core.validators import Metadata
from memory.language.detection import UNSPACED_RUN
from memory.language.terms import terms

_WORD = regex.compile(rf"(?:(?!{UNSPACED_RUN.pattern})\w)+")


@dataclass(frozen=True)
class Explanation:
    points: dict[str, float]  # By group of features. Their sum decides the rank.
    matched: list[str]  # The words of the query that the passage holds.
    aliases: list[str]  # The glossary's words that it holds.
    period: str | None  # The days that the query was read to mean, as "first/last".
    corrects: bool  # It was moved up, to stand before a hit that it corrects.


@dataclass(frozen=True)
class Hit:
    id: UUID  # The note's, message's, memory's or episode's own.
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
    version: int | None  # A message has none.
    metadata: Metadata
    is_own: bool  # False for the words of another speaker of an imported conversation.
    score: float = 0.0
    relevance: float = 0.0
    explanation: Explanation | None = None


class Hits(list[Hit]):
    """Hits come best first. They are `degraded` if a model was down, so that a paraphrase may be missing."""

    def __init__(self, hits: Iterable[Hit] = (), *, degraded: bool = False) -> None:
        super().__init__(hits)
        self.degraded = degraded


# Each required field of `Hit` gets the column of its name. The database orders them, which is cheaper than dict rows.
_BY_FIELD = ", ".join(field.name for field in fields(Hit) if field.default is MISSING)
# The look-ups are lateral so that planning stays quick: a flat join of these tables takes longer to plan than to run.
_HITS = """
    SELECT passage.id AS passage_id, coalesce(message_id, note_id, memory_id, episode_id) AS id,
        CASE WHEN message_id IS NOT NULL THEN 'message' WHEN note_id IS NOT NULL THEN 'note'
            WHEN memory_id IS NOT NULL THEN 'memory' ELSE 'episode' END AS kind,
        passage.space_id AS space, passage.text, passage.start, passage.at,
        nullif(message.source_id, '') AS source_id,
        nullif(coalesce(message.conversation, episode.conversation), '') AS conversation,
        nullif(coalesce(message.speaker, memory.speaker), '') AS speaker,
        nullif(coalesce(message.data_source, memory.data_source, episode.data_source), '') AS data_source,
        message.role, message.thread_id, message.sequence, note.title, note.path, memory.status,
        coalesce(note.version, memory.version, episode.version) AS version,
        coalesce(message.metadata, note.metadata, memory.metadata, episode.metadata) AS metadata,
        coalesce(message.own, memory.own, true) AS is_own
    FROM memory_passage passage
    LEFT JOIN LATERAL (
        SELECT source_id, speaker, own, role, thread_id, sequence,
            (SELECT metadata FROM memory_round WHERE id = round_id) || metadata AS metadata,
            (SELECT conversation FROM memory_thread WHERE id = thread_id),
            (SELECT data_source FROM memory_stream
                WHERE id = (SELECT stream_id FROM memory_thread WHERE id = thread_id))
        FROM memory_message WHERE id = message_id LIMIT 1
    ) message ON true
    LEFT JOIN LATERAL (SELECT title, path, version, metadata FROM memory_note WHERE id = note_id LIMIT 1) note ON true
    LEFT JOIN LATERAL (
        SELECT speaker, own, data_source, status, version, metadata FROM memory_memory WHERE id = memory_id LIMIT 1
    ) memory ON true
    LEFT JOIN LATERAL (
        SELECT conversation, data_source, version, metadata FROM memory_episode WHERE id = episode_id LIMIT 1
    ) episode ON true
    WHERE passage.id = ANY(%(ids)s::bigint[])
"""


def read_hits(passage_ids: Sequence[int], space_ids: Sequence[UUID]) -> dict[int, Hit]:
    """Returns the hits by passage id. A passage that was deleted a moment ago is missing."""
    rows = sql.fetch(f"SELECT passage_id, {_BY_FIELD} FROM ({_HITS}) hit", {"ids": passage_ids})
    return {passage_id: hit for passage_id, *values in rows if (hit := Hit(*values)).space in space_ids}


def highlight(content: str, words: Sequence[str]) -> list[tuple[str, bool]]:
    """Cuts the whole content into stretches, and says of each whether it matches one of the query's words."""
    wanted = set(terms(" ".join(words)))
    marked = [False] * len(content)
    found = [word.span() for word in _WORD.finditer(content) if not wanted.isdisjoint(terms(word[0])[:1])]
    for phrase in filter(UNSPACED_RUN.match, words):
        found += [match.span() for match in regex.finditer(regex.escape(phrase), content)]
    for start, end in found:
        marked[start:end] = [True] * (end - start)
    edges = [place for place in range(len(content)) if place == 0 or marked[place] != marked[place - 1]]
    return [(content[start:end], marked[start]) for start, end in zip(edges, [*edges[1:], len(content)], strict=False)]
