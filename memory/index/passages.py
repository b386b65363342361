"""Turns a note, a message or a memory into passages."""

from collections.abc import Iterator, Mapping, Sequence
from datetime import datetime
from uuid import UUID

from memory.core.base_models import SpaceRow
from memory.index.chunking import Piece
from memory.index.entries import PIECE_BITS, Reading, Trait, facet, read_passage
from memory.index.storage import NewPassage

# Finding dates costs more than all the rest. Past this many pieces, only the first `opening` characters of each
# are read for them: so long a message is pasted material, whose dates say nothing of the talk.
_PIECES_READ_FOR_DATES = 16


def scope_facets(data_source: str, project_id: UUID | None) -> list[str]:
    return [facet("data_source", data_source), facet("project", project_id or "")]


def passages_of(
    source: SpaceRow,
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
    opening: int = 0,
    known: Mapping[tuple[UUID, str, str], Reading] | None = None,
) -> Iterator[NewPassage]:
    for number, piece in enumerate(pieces):
        heading = " › ".join(dict.fromkeys(filter(None, (title, piece.heading))))
        reading = (known or {}).get((source.id, heading, piece.text)) or read_passage(
            piece.text,
            at=at,
            traits=traits | (Trait.HAS_SPEAKER if speaker else 0),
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
