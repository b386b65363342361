"""Finds what gives a hit its context: the turns around a message, and the notes one link away from a note."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from uuid import UUID

from psycopg.types.json import Jsonb

from contexts.recall.excerpts import LINK, NEARBY, Excerpt
from memory.core import sql
from memory.identity.access import Actor
from memory.identity.models import Project
from memory.notes.links import neighbours
from memory.notes.models import Note
from memory.search import eligibility
from memory.search.filters import Filters

_LONGEST = 600
_MOST_LINKS = 3

# This finds the nearest spoken message on each side, past any tool calls. A message with no passage is left out, since
# it is out of the index, as the messages of a round marked as an error are.
_SPOKEN = """
    SELECT id, round_id, left(content, %(length)s) AS text, at, source_id, speaker, role, sequence, metadata
    FROM memory_message WHERE thread_id = hit.thread AND role IN ('user', 'assistant') AND content <> ''
"""
_TURNS = f"""
    SELECT hit.place, passage.id, said.id, said.text, said.at, nullif(source_id, ''), nullif(speaker, ''), role,
        said.sequence
    FROM unnest(%(threads)s::uuid[], %(sequences)s::int[]) WITH ORDINALITY hit(thread, sequence, place), LATERAL (
        ({_SPOKEN} AND sequence > hit.sequence ORDER BY sequence LIMIT 1) UNION ALL
        ({_SPOKEN} AND sequence < hit.sequence ORDER BY sequence DESC LIMIT 1)
    ) said, LATERAL (SELECT id FROM memory_passage WHERE message_id = said.id AND start = 0 LIMIT 1) passage
    WHERE (
        SELECT (metadata || said.metadata) @> %(metadata)s
            AND coalesce(project_id = %(project)s::uuid, %(project)s::uuid IS NULL)
        FROM memory_round WHERE id = round_id
    )
    ORDER BY hit.place, said.sequence DESC
"""


def nearby_turns(hits: Sequence[Excerpt], filters: Filters, project: Project | None) -> Iterator[tuple[UUID, Excerpt]]:
    """Yields the turn on each side of a hit, with the hit's id. They must pass the same filters as the hit."""
    messages = [hit for hit in hits if hit.thread_id]
    if not messages or filters.speaker or filters.role:
        return
    values = {
        "threads": [hit.thread_id for hit in messages],
        "sequences": [hit.sequence for hit in messages],
        "length": _LONGEST + 1,
        "metadata": Jsonb(filters.metadata),
        "project": project.id if project else None,
    }
    rows = sql.fetch(_TURNS, values)
    withheld = set(eligibility.withheld_messages(list({hit.space for hit in messages}))) if rows else set()
    for place, passage, message_id, text, at, source_id, speaker, role, sequence in rows:
        hit = messages[place - 1]
        turn = replace(hit, id=message_id, via=NEARBY, text=_opening(text), at=at, sequence=sequence, relevance=0.0)
        if passage not in withheld and filters.covers(at):
            yield hit.id, replace(turn, source_id=source_id, speaker=speaker, role=role)


def linked_notes(
    actor: Actor, hits: Sequence[Excerpt], filters: Filters, project: Project | None
) -> Iterator[tuple[UUID, Excerpt]]:
    """Yields the notes that are one link away from a hit, each with the hit's id."""
    note_ids = [hit.id for hit in hits if hit.kind == "note"]
    for hit_id, notes in neighbours(actor, note_ids=note_ids).items() if note_ids else ():
        passing = [note for note in notes if note.body.strip() and _passes(note, filters, project)]
        for note in passing[:_MOST_LINKS]:
            if filters.covers(note.updated_at):
                yield hit_id, _linked(note)


def _linked(note: Note) -> Excerpt:
    text = _opening(note.body)
    return Excerpt(
        note.id, "note", LINK, note.space_id, text, note.updated_at, note.version, title=note.title, path=note.path
    )


def _passes(note: Note, filters: Filters, project: Project | None) -> bool:
    in_project = project is None or note.path.startswith(f"{project.path}/")
    return in_project and filters.metadata.items() <= note.metadata.items()


def _opening(text: str) -> str:
    return f"{text[:_LONGEST]}…" if len(text) > _LONGEST else text
