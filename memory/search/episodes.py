"""Reads episodes for a recall that goes by time and not by words, and tells which of them are out of date."""

from collections.abc import Collection
from datetime import datetime
from uuid import UUID

from django.db.models import QuerySet

from memory.core import sql
from memory.episodes.models import Episode
from memory.episodes.services import for_agents
from memory.identity import access
from memory.identity.access import Actor
from memory.identity.models import Project
from memory.search.eligibility import EDITED_AWAY
from memory.search.filters import Filters

# A language model may have told any part of an exchange, and not only what is quoted of it.
_OUTDATED = f"""
    SELECT DISTINCT episode.id FROM memory_episode episode
    JOIN memory_episodesource told ON told.episode_id = episode.id
    JOIN memory_memory memory ON memory.space_id = episode.space_id
    JOIN memory_memorysource source ON source.memory_id = memory.id AND source.at = told.asked_at
    WHERE episode.id = ANY(%(ids)s::uuid[]) AND NOT source.is_context AND (
        episode.method = 'llm'
        OR told.role = 'user' AND (strpos(told.quote, source.quote) > 0 OR strpos(source.quote, told.quote) > 0)
    ) AND (
        memory.status = 'superseded' AND NOT coalesce(memory.ended_at > %(as_of)s::timestamptz, false) OR {EDITED_AWAY}
    )
"""


def recallable_episodes(actor: Actor, filters: Filters, project: Project | None) -> QuerySet[Episode]:
    """Returns what a search with these filters could hand an agent, newest first. `project` is the one they name."""
    if filters.role or filters.speaker or (filters.kinds and "episode" not in filters.kinds):
        return Episode.objects.none()
    wanted = {
        "space": filters.space and access.readable_space(actor, filters.space),
        "project": project,
        "data_source": filters.data_source,
        "metadata__contains": filters.metadata,
        "at__gte": filters.since,
        "at__lte": min(filter(None, (filters.until, filters.as_of)), default=None),
    }
    return for_agents(actor).filter(**{name: value for name, value in wanted.items() if value}).order_by("-at", "id")


def outdated_episodes(ids: Collection[UUID], as_of: datetime | None = None) -> set[UUID]:
    """Returns those in which the user says what a memory held that has since been superseded or edited away."""
    return {row[0] for row in sql.fetch(_OUTDATED, {"ids": list(ids), "as_of": as_of})} if ids else set()
