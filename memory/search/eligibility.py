"""Finds the passages that review, muting, age or a correction affects. The index can't tell, so this is read live."""

from collections.abc import Sequence
from datetime import datetime, timedelta
from uuid import UUID

from django.conf import settings
from django.utils import timezone

from memory.core import sql

# This is a condition on a row named `memory`. `{spaces}` is an SQL array that includes the id of its space.
THROWN_OUT_OR_HELD = """(
    memory.status IN ('rejected', 'trashed') OR memory.status = 'pending' AND memory.space_id IN (
        SELECT space.id FROM memory_space space LEFT JOIN memory_application app ON app.id = space.application_id
        WHERE space.id = ANY({spaces}) AND coalesce(app.hold_for_review, space.hold_for_review)
    )
)"""
# This is a condition on rows named `memory` and `source`. A source backs the text that was there when it was created.
EDITED_AWAY = """(
    memory.version > 1 AND source.quote <> memory.text AND memory.text IS DISTINCT FROM coalesce(
        (
            SELECT text FROM memory_memorychange WHERE memory_id = memory.id AND created_at <= source.created_at
            ORDER BY version DESC LIMIT 1
        ),
        (SELECT text FROM memory_memorychange WHERE memory_id = memory.id ORDER BY version LIMIT 1),
        memory.text
    )
)"""
_MEMORIES = """
    SELECT passage.id FROM memory_memory memory JOIN memory_passage passage ON passage.memory_id = memory.id
    WHERE memory.space_id = ANY(%(spaces)s)
"""
_PENDING = f"{_MEMORIES} AND memory.status = 'pending'"
_MUTED = "muted AS (SELECT id FROM memory_category WHERE space_id = ANY(%(spaces)s) AND muted)"
_MEMORIES_NOT_IN_FORCE = """
    SELECT passage.id, memory.status = 'superseded' AND memory.category_id NOT IN (TABLE muted)
    FROM memory_memory memory JOIN memory_passage passage ON passage.memory_id = memory.id
    WHERE memory.space_id = ANY(%(spaces)s) AND (
        memory.category_id IN (TABLE muted) OR memory.status <> 'accepted'
            AND NOT coalesce(memory.status = 'superseded' AND memory.ended_at > %(as_of)s::timestamptz, false)
    )
"""
# A merge compresses its sources at any age, so their stage says nothing of it.
_FADED = """
    SELECT passage.id FROM memory_passage passage, LATERAL (
        SELECT stage, touched_at, distilled_into_id FROM memory_memory WHERE id = passage.memory_id LIMIT 1
    ) memory
    WHERE passage.id = ANY(%(ids)s::bigint[]) AND stage NOT IN ('active', 'recent') AND (
        distilled_into_id IS NULL OR %(long_ago)s >= greatest(
            touched_at, (SELECT recalled_at FROM memory_memory WHERE id = memory.distilled_into_id)
        )
    )
"""
# A message that backs a muted memory stays if it backs another memory. A message that backs a memory which was thrown
# out or is held for review stays only if the very same words back another. The question before it always stays.
_WITHHELD_MESSAGES = f"""
    SELECT passage.id FROM (
        SELECT id, space_id, false AS refused FROM memory_memory WHERE category_id IN (TABLE muted)
        UNION ALL
        SELECT id, space_id, true FROM memory_memory memory
        WHERE space_id = ANY(%(spaces)s) AND {THROWN_OUT_OR_HELD.format(spaces="%(spaces)s")}
    ) memory
    JOIN memory_memorysource source ON source.memory_id = memory.id AND NOT source.is_context
    JOIN memory_message said ON said.id = source.message_id
    JOIN memory_message echo ON echo.round_id = said.round_id AND (echo.id = said.id OR echo.role = 'assistant')
    JOIN memory_passage passage ON passage.message_id = echo.id
    WHERE NOT EXISTS (
        SELECT FROM memory_memorysource WHERE memory_id = memory.id AND message_id = echo.id AND is_context
    ) AND NOT EXISTS (
        SELECT FROM memory_memorysource other JOIN memory_memory heard ON heard.id = other.memory_id
        WHERE other.message_id = source.message_id AND heard.space_id = memory.space_id
          AND heard.status = 'accepted' AND heard.category_id NOT IN (TABLE muted)
          AND (NOT memory.refused OR other.quote = source.quote)
    )
"""
# Once someone rewrites a result, it says something that nothing else in the index does.
_REPEATS = """
    SELECT passage.id FROM (
        SELECT DISTINCT distilled_into_id AS id FROM memory_memory
        WHERE space_id = ANY(%(spaces)s) AND distilled_into_id IS NOT NULL
    ) merged
    JOIN memory_memory result ON result.id = merged.id
    JOIN memory_passage passage ON passage.memory_id = result.id
    WHERE EXISTS (
        SELECT FROM memory_memorychange
        WHERE memory_id = result.id AND reason IN ('distil', 'rebuild') AND text = result.text
    )
"""
# This walks from a passage to the memory that it is or backs, along all that ended or doubt it, and to their passages.
# A message's own memory corrects it if that was edited.
_CORRECTIONS = f"""
    WITH RECURSIVE chain(passage, memory, edited, behind) AS (
        SELECT passage.id, own.memory, own.edited, ARRAY[]::uuid[]
        FROM memory_passage passage, LATERAL (
            SELECT passage.memory_id, false WHERE passage.memory_id IS NOT NULL UNION ALL
            SELECT source.memory_id, (SELECT {EDITED_AWAY} FROM memory_memory memory WHERE memory.id = source.memory_id)
            FROM memory_memorysource source WHERE source.message_id = passage.message_id AND NOT source.is_context
        ) own(memory, edited)
        WHERE passage.id = ANY(%(ids)s::bigint[])
        UNION ALL
        SELECT passage, later.id, false, behind || memory FROM chain, LATERAL (
            SELECT coalesce(superseded_by_id, doubted_by_id) FROM memory_memory WHERE id = chain.memory LIMIT 1
        ) later(id)
        WHERE later.id <> ALL(behind || memory)
    )
    SELECT chain.passage, later.id FROM chain, LATERAL (
        SELECT id, at, true FROM memory_passage WHERE memory_id = chain.memory AND start = 0 UNION ALL
        SELECT id, at, false FROM memory_passage WHERE start = 0 AND NOT chain.edited AND message_id = (
            SELECT message_id FROM memory_memorysource WHERE memory_id = chain.memory AND NOT is_context
            ORDER BY at LIMIT 1
        )
    ) later(id, at, is_memory)
    WHERE chain.edited OR cardinality(behind) > 0
    ORDER BY cardinality(behind) DESC, later.is_memory DESC, later.at DESC, later.id DESC
"""


def pending(space_ids: Sequence[UUID]) -> list[int]:
    return [row[0] for row in sql.fetch(_PENDING, {"spaces": space_ids})]


def not_in_force(space_ids: Sequence[UUID], *, as_of: datetime | None = None) -> tuple[list[int], list[int]]:
    """Returns the passages of muted and pending memories and of withheld messages, then those of ended memories."""
    query = f"WITH {_MUTED} {_MEMORIES_NOT_IN_FORCE} UNION ALL SELECT id, false FROM ({_WITHHELD_MESSAGES}) withheld"
    rows = sql.fetch(query, {"spaces": space_ids, "as_of": as_of})
    return [passage for passage, ended in rows if not ended], [passage for passage, ended in rows if ended]


def withheld_messages(space_ids: Sequence[UUID]) -> list[int]:
    """Returns the passages of messages behind muted, thrown-out or held memories, and of the replies to them."""
    return [row[0] for row in sql.fetch(f"WITH {_MUTED} {_WITHHELD_MESSAGES}", {"spaces": space_ids})]


def faded(passage_ids: Sequence[int]) -> list[int]:
    """Returns those of the passages whose memories are archived or compressed."""
    long_ago = timezone.now() - timedelta(settings.DAYBOOK_ARCHIVE_AFTER_DAYS)
    return [row[0] for row in sql.fetch(_FADED, {"ids": passage_ids, "long_ago": long_ago})] if passage_ids else []


def repeats(space_ids: Sequence[UUID]) -> list[int]:
    """Returns the passages of Dream results that only say again what their sources say."""
    return [row[0] for row in sql.fetch(_REPEATS, {"spaces": space_ids})]


def corrections(passage_ids: Sequence[int]) -> list[tuple[int, int]]:
    """Returns pairs of a passage and one that corrects it, the end of each chain of corrections first."""
    return sql.fetch(_CORRECTIONS, {"ids": passage_ids})
