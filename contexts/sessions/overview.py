"""Lists a project's notes, changes and tags for an agent. None of it is in the text, or costs any of the budget."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime
from typing import Any

from django.utils import timezone

from memory.core import disk, sql
from memory.identity.access import Actor
from memory.identity.models import Project
from memory.memories.categories.services import names_in_use

MOST_LISTED = 200

_LAST_VISIT = "SELECT max(at) FROM contexts_visit WHERE space_id = %(space)s AND project_id = %(project)s"
_VISIT = """
    INSERT INTO contexts_visit (id, created_at, space_id, project_id, at)
    VALUES (gen_random_uuid(), %(now)s, %(space)s, %(project)s, %(now)s)
    ON CONFLICT (space_id, project_id) DO UPDATE SET at = excluded.at
"""
_IN_FOLDER = "space_id = %(space)s AND starts_with(path, %(folder)s)"
_SHOWN = ("id", "path", "title", "tokens", "updated_at")
# A note that came and went since the last visit is no news.
_NEWEST = f"""
    SELECT id::text, path, title, tokens, to_char(updated_at AT TIME ZONE 'UTC', 'YYYY-MM-DD"T"HH24:MI:SS.US"Z"'),
        CASE WHEN trashed_at IS NOT NULL THEN 'trashed' WHEN created_at > %(since)s THEN 'created'
            WHEN updated_at > %(since)s THEN 'updated' END
    FROM memory_note
    WHERE {_IN_FOLDER} AND (trashed_at IS NULL OR updated_at > %(since)s AND created_at <= %(since)s)
    ORDER BY updated_at DESC, memory_note.id LIMIT {MOST_LISTED}
"""
_COUNT_AND_TAGS = f"""
    WITH live AS (SELECT tags FROM memory_note WHERE {_IN_FOLDER} AND trashed_at IS NULL)
    SELECT (SELECT count(*) FROM live),
        ARRAY(SELECT tag FROM live, unnest(tags) tag GROUP BY tag ORDER BY count(*) DESC, tag LIMIT {MOST_LISTED}),
        (SELECT count(DISTINCT tag) FROM live, unnest(tags) tag),
        (SELECT count(*) FROM memory_note WHERE {_IN_FOLDER} AND (updated_at > %(since)s OR created_at > %(since)s)
            AND (trashed_at IS NULL OR created_at <= %(since)s))
"""


@dataclass(frozen=True)
class Overview:
    index: Sequence[Mapping[str, Any]]
    note_count: int
    delta: Sequence[Mapping[str, Any]]
    delta_count: int
    since: datetime | None
    known_values: dict[str, list[str]]
    tag_count: int


def visit(actor: Actor, project: Project) -> Overview:
    """The caller has checked that the actor may read the project. The user's next delta starts from this visit."""
    whose = {"space": actor.user.personal_space_id, "project": project.id}
    [(since,)] = sql.fetch(_LAST_VISIT, whose)
    with disk.skipped_if_full():
        sql.execute(_VISIT, {**whose, "now": timezone.now()})
    folder = {"space": project.space_id, "folder": f"{project.path}/", "since": since}
    rows = sql.fetch(_NEWEST, folder)
    newest = [(dict(zip(_SHOWN, shown, strict=True)), change) for *shown, change in rows]
    [(note_count, tags, tag_count, delta_count)] = sql.fetch(_COUNT_AND_TAGS, folder)
    return Overview(
        index=sorted((entry for entry, change in newest if change != "trashed"), key=lambda entry: entry["path"]),
        note_count=note_count,
        delta=[{**entry, "change": change} for entry, change in newest if change],
        delta_count=delta_count,
        since=since,
        known_values={
            "categories": names_in_use(actor, space_ids=[project.space_id, actor.user.personal_space_id]),
            "tags": sorted(tags),
        },
        tag_count=tag_count,
    )
