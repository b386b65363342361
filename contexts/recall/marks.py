"""What was said before a correction is still evidence of the past, but must not read as true today."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from datetime import datetime
from uuid import UUID

from contexts.recall.bundle import Candidate
from contexts.recall.excerpts import Excerpt
from memory.core import sql
from memory.episodes.models import Episode
from memory.memories import doubts
from memory.search.eligibility import EDITED_AWAY
from memory.search.episodes import outdated_episodes

_CHANGED = f"""
    SELECT source.message_id, memory.id, state.outdated
    FROM memory_memorysource source JOIN memory_memory memory ON memory.id = source.memory_id, LATERAL (
        SELECT {EDITED_AWAY}
            OR memory.status = 'superseded' AND coalesce(memory.ended_at <= %(as_of)s::timestamptz, true)
    ) state(outdated)
    WHERE source.message_id = ANY(%(ids)s) AND NOT source.is_context
      AND (state.outdated OR memory.doubted_by_id IS NOT NULL)
    ORDER BY memory.at, memory.id
"""


def mark(candidates: Sequence[Candidate], *, as_of: datetime | None) -> list[Candidate]:
    return _mark_episodes(_mark_messages(candidates, as_of=as_of), as_of=as_of)


def _mark_episodes(candidates: Sequence[Candidate], *, as_of: datetime | None) -> list[Candidate]:
    if not (told := [each.excerpt.id for each in candidates if each.excerpt.kind == "episode"]):
        return list(candidates)
    outdated = outdated_episodes(told, as_of)
    left_open = set(Episode.objects.filter(id__in=told, open=True).values_list("id", flat=True))

    def marked(excerpt: Excerpt) -> Excerpt:
        return replace(excerpt, outdated=excerpt.id in outdated, is_open=excerpt.id in left_open)

    return [replace(each, excerpt=marked(each.excerpt)) if each.excerpt.id in told else each for each in candidates]


def _mark_messages(candidates: Sequence[Candidate], *, as_of: datetime | None) -> list[Candidate]:
    """A message is outdated if a memory of it was ended or edited, and has the doubts of its other memories."""
    said = [each.excerpt.id for each in candidates if each.excerpt.kind == "message"]
    rows = sql.fetch(_CHANGED, {"ids": said, "as_of": as_of}) if said else []
    outdated = {message_id for message_id, _memory_id, is_outdated in rows if is_outdated}
    of_memories = doubts.read({memory_id for _id, memory_id, is_outdated in rows if not is_outdated}, as_of=as_of)
    of_messages: dict[UUID, tuple[doubts.Doubt, ...]] = defaultdict(tuple)
    for message_id, memory_id, _is_outdated in rows:
        of_messages[message_id] += of_memories.get(memory_id, ())

    def marked(candidate: Candidate) -> Candidate:
        excerpt = candidate.excerpt
        return replace(
            candidate, excerpt=replace(excerpt, outdated=excerpt.id in outdated, doubts=of_messages[excerpt.id])
        )

    return [marked(each) if each.excerpt.id in of_messages else each for each in candidates]
