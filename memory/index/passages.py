"""Keeps passages in step with their sources. Call these inside the transaction that changes the source.

Each replaces the sources' earlier passages, and leaves none for a source that must not be found.
"""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from datetime import datetime
from pathlib import PurePosixPath
from typing import TypeVar
from uuid import UUID

from django.db import transaction

from memory.conversations.models import Message
from memory.core import sql
from memory.index.entries import PIECE_BITS, Reading, Trait, facet, metadata_facets, read_passage, speaker_facets
from memory.index.pieces import Piece, split_markdown, split_text
from memory.index.storage import NewPassage, replace_passages, stored_readings
from memory.memories.models import Memory
from memory.notes.models import Note

Source = TypeVar("Source", Message, Note, Memory)

# Every piece of a note is found by its tags, and a note may have thousands.
_TAG_CHARACTERS = 1000
# Finding dates costs more than all the rest. Past this many pieces a message is pasted material, whose dates say
# nothing of the talk, and a note is a diary or a log, whose entries open with theirs.
_PIECES_READ_FOR_DATES = 16
_ENTRY_OPENING = 40

_ROUNDS = """
    SELECT id, project_id, metadata, (
        SELECT data_source FROM memory_stream WHERE id = (SELECT stream_id FROM memory_thread WHERE id = thread_id)
    )
    FROM memory_round WHERE id = ANY(%(ids)s::uuid[]) AND outcome <> 'error'
"""


def index_messages(messages: Iterable[Message]) -> None:
    messages = list(messages)
    facts = {row[0]: row[1:] for row in sql.fetch(_ROUNDS, {"ids": list({message.round_id for message in messages})})}

    def passages(message: Message) -> Iterator[NewPassage]:
        project_id, metadata, data_source = facts[message.round_id]
        traits = Trait.MESSAGE | Trait[message.role.upper()] | _speaker_traits(message.speaker)
        facets = [
            *_scope_facets(data_source, project_id),
            *speaker_facets(message.speaker),
            *metadata_facets(metadata | message.metadata),
        ]
        return _passages(
            message,
            split_text(message.content),
            thread=message.thread_id,
            sequence=message.sequence,
            at=message.at,
            traits=traits | (Trait.OWN if message.own and message.role == Message.Role.USER else 0),
            speaker=message.speaker,
            facets=facets,
        )

    replace_passages("message", messages, (passages(message) for message in messages if message.round_id in facts))


def index_notes(notes: Iterable[Note], *, same_labels: bool = False) -> None:
    """With `same_labels` (space, path, title, tags and metadata), only the pieces that changed are read again."""

    def passages(note: Note) -> Iterator[NewPassage]:
        # By folder and not by project, since a folder can be marked as one later.
        folders = [facet("folder", note.space_id, folder) for folder in PurePosixPath(note.path).parents]
        return _passages(
            note,
            split_markdown(note.body) or [Piece(0, "")],
            thread=note.id,
            at=note.updated_at,
            traits=Trait.NOTE,
            title=note.title,
            tags=" ".join(note.tags)[:_TAG_CHARACTERS],
            facets=folders + metadata_facets(note.metadata),
            known=known,
        )

    notes = list(notes)
    known = stored_readings("note", notes) if same_labels else {}
    replace_passages("note", notes, (passages(note) for note in notes if note.trashed_at is None))


def index_memories(memories: Iterable[Memory]) -> None:
    def passages(memory: Memory) -> Iterator[NewPassage]:
        facets = [
            *_scope_facets(memory.data_source, memory.project_id),
            *speaker_facets(memory.speaker),
            *metadata_facets(memory.metadata),
        ]
        return _passages(
            memory,
            split_text(memory.text),
            thread=memory.id,
            at=memory.at,
            traits=Trait.MEMORY | _speaker_traits(memory.speaker) | (Trait.OWN if memory.own else 0),
            speaker=memory.speaker,
            facets=facets,
        )

    def is_findable(memory: Memory) -> bool:
        return (
            memory.status not in (Memory.Status.TRASHED, Memory.Status.REJECTED) and memory.stage != Memory.Stage.PRUNED
        )

    memories = list(memories)
    replace_passages("memory", memories, map(passages, filter(is_findable, memories)))


def rebuild() -> int:
    """Indexes everything again, a batch at a time, while search keeps answering. Returns the number of sources."""
    return _rebuild(Note, index_notes, 1) + _rebuild(Memory, index_memories, 50) + _rebuild(Message, index_messages, 50)


def _rebuild(model: type[Source], index: Callable[[list[Source]], None], at_once: int) -> int:
    """Edits wait for a batch, and a single note can be long."""
    total, last = 0, UUID(int=0)
    while True:
        with transaction.atomic():
            rest = model._default_manager.filter(id__gt=last).order_by("id")
            batch = list(rest.select_for_update(no_key=True)[:at_once])
            index(batch)
        if not batch:
            return total
        total, last = total + len(batch), batch[-1].id


def _speaker_traits(speaker: str) -> int:
    return Trait.HAS_SPEAKER if speaker else 0


def _scope_facets(data_source: str, project_id: UUID | None) -> list[str]:
    return [facet("data_source", data_source), facet("project", project_id or "")]


def _passages(
    source: Message | Note | Memory,
    pieces: Sequence[Piece],
    *,
    thread: UUID,
    at: datetime,
    traits: int,
    facets: Sequence[str],
    sequence: int = 0,
    speaker: str = "",
    title: str = "",
    tags: str = "",
    known: Mapping[tuple[UUID, str, str], Reading] | None = None,
) -> Iterator[NewPassage]:
    opening = _ENTRY_OPENING if isinstance(source, Note) else 0
    for number, piece in enumerate(pieces):
        heading = " › ".join(dict.fromkeys(filter(None, (title, piece.heading))))
        reading = (known or {}).get((source.id, heading, piece.text)) or read_passage(
            piece.text,
            at=at,
            traits=traits,
            title=f"{heading} {tags}",
            facets=facets,
            dated=None if number < _PIECES_READ_FOR_DATES else opening,
        )
        yield NewPassage(
            source_id=source.id,
            space_id=source.space_id,
            thread=int.from_bytes(thread.bytes[8:], signed=True),
            position=sequence << PIECE_BITS | number,
            start=piece.start,
            at=at,
            label=speaker or heading,
            text=piece.text,
            **vars(reading),
        )
