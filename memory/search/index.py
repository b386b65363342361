"""Keeps passages in step with their sources. Call these inside the transaction that changes the source.

Each replaces the sources' earlier passages, and leaves none for a source that must not be found.
"""

from collections.abc import Callable, Iterable, Iterator, Sequence
from datetime import datetime
from itertools import islice
from pathlib import PurePosixPath
from typing import TypeVar
from uuid import UUID

from django.db import transaction

from memory.jobs import runner
from memory.memories.models import Memory
from memory.notes.models import Note
from memory.rounds.models import Message, Round
from memory.search import embedder, vectors
from memory.search.entries import PIECE_BITS, Trait, facet, metadata_facets, read_passage, speaker_facets
from memory.search.models import Passage
from memory.search.pieces import Piece, split_markdown, split_text

Source = TypeVar("Source", Message, Note, Memory)

_BATCH = 500


def index_messages(messages: Iterable[Message]) -> None:
    messages = list(messages)
    rounds = Round.objects.filter(id__in={message.round_id for message in messages}).exclude(
        outcome=Round.Outcome.ERROR
    )
    facts = {
        row[0]: row[1:] for row in rounds.values_list("id", "project_id", "metadata", "thread__stream__data_source")
    }

    def passages(message: Message) -> Iterator[Passage]:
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

    _replace("message", messages, (passages(message) for message in messages if message.round_id in facts))


def index_notes(notes: Iterable[Note]) -> None:
    def passages(note: Note) -> Iterator[Passage]:
        # By folder and not by project, since a folder can be marked as one later.
        folders = [facet("folder", note.space_id, folder) for folder in PurePosixPath(note.path).parents]
        return _passages(
            note,
            split_markdown(note.body) or [Piece(0, "")],
            thread=note.id,
            at=note.updated_at,
            traits=Trait.NOTE,
            title=note.title,
            tags=" ".join(note.tags),
            facets=folders + metadata_facets(note.metadata),
        )

    notes = list(notes)
    _replace("note", notes, (passages(note) for note in notes if note.trashed_at is None))


def index_memories(memories: Iterable[Memory]) -> None:
    def passages(memory: Memory) -> Iterator[Passage]:
        facets = [
            *_scope_facets(memory.data_source, memory.project_id),
            *speaker_facets(memory.speaker),
            *metadata_facets(memory.metadata),
        ]
        pieces = split_text((memory.stage == Memory.Stage.COMPRESSED and memory.summary) or memory.text)
        return _passages(
            memory,
            pieces,
            # By its full text, so that compressing a memory changes neither what finds it nor its rank.
            found_by=memory.text if len(pieces) == 1 else "",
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
    _replace("memory", memories, map(passages, filter(is_findable, memories)))


def rebuild() -> int:
    """Indexes everything again, a batch at a time, while search keeps answering. Returns the number of sources."""
    return _rebuild(Note, index_notes) + _rebuild(Memory, index_memories) + _rebuild(Message, index_messages)


def _rebuild(model: type[Source], index: Callable[[list[Source]], None]) -> int:
    total, last = 0, UUID(int=0)
    while True:
        with transaction.atomic():
            batch = list(model._default_manager.filter(id__gt=last).order_by("id").select_for_update(no_key=True)[:100])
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
    found_by: str = "",
) -> Iterator[Passage]:
    for number, piece in enumerate(pieces):
        heading = " › ".join(dict.fromkeys(filter(None, (title, piece.heading))))
        reading = read_passage(found_by or piece.text, at=at, traits=traits, title=f"{heading} {tags}", facets=facets)
        yield Passage(
            space_id=source.space_id,
            thread=int.from_bytes(thread.bytes[8:], signed=True),
            position=sequence << PIECE_BITS | number,
            start=piece.start,
            at=at,
            label=speaker or heading,
            text=piece.text,
            **vars(reading),
            **{f"{source._meta.model_name}_id": source.id},
        )


@transaction.atomic(savepoint=False)
def _replace(field: str, sources: Sequence[Message | Note | Memory], groups: Iterable[Iterable[Passage]]) -> None:
    earlier = Passage.objects.filter(**{f"{field}__in": [source.id for source in sources]})
    # Text that hasn't changed keeps its vectors, so appending to a long note costs one piece.
    columns = ("embedded_by", "embedding", "word_bits")
    rows = list(earlier.values_list("id", "space_id", field, "position", "label", "text", *columns))
    known = {row[4:6]: row[6:] for row in rows}
    # A piece keeps its id, so that a search that ranked it a moment ago can still read it.
    ids = {row[1:4]: row[0] for row in rows}
    if known:
        earlier.delete()
    model, owing = embedder.describe(), set()
    passages = (passage for group in groups for passage in group)
    while batch := list(islice(passages, _BATCH)):
        for passage in batch:
            passage.pk = ids.get((passage.space_id, getattr(passage, f"{field}_id"), passage.position))
            for column, value in zip(columns, known.get((passage.label, passage.text), ()), strict=False):
                setattr(passage, column, value)
            if model and passage.embedded_by != model:
                owing.add(passage.space_id)
        Passage.objects.bulk_create(batch)
    for space_id in owing:
        runner.wake(vectors.JOB, space_id)
