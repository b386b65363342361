"""This module keeps the passages of notes in step. Call it in the transaction that changes them."""

from collections.abc import Iterable, Iterator
from pathlib import PurePosixPath

from memory.index.chunking import Piece, split_markdown
from memory.index.entries import Trait, facet, metadata_facets
from memory.index.passages import passages_of
from memory.index.storage import NewPassage, replace_passages, stored_readings
from memory.notes.models import Note

# Every piece of a note is found by its tags, and a note may have thousands.
_TAG_CHARACTERS = 1000
# A long note is a diary or a log, whose entries open with their dates.
_ENTRY_OPENING = 40


def index_notes(notes: Iterable[Note], *, same_labels: bool = False) -> None:
    """With `same_labels` (space, path, title, tags and metadata), only the pieces that changed are read again."""

    def passages(note: Note) -> Iterator[NewPassage]:
        # A note is filed by folder and not by project, since a folder can be marked as one later.
        folders = [facet("folder", note.space_id, folder) for folder in PurePosixPath(note.path).parents]
        return passages_of(
            note,
            split_markdown(note.body) or [Piece(0, "")],
            thread=note.id,
            at=note.updated_at,
            traits=Trait.NOTE,
            title=note.title,
            tags=" ".join(note.tags)[:_TAG_CHARACTERS],
            facets=folders + metadata_facets(note.metadata),
            known=known,
            opening=_ENTRY_OPENING,
        )

    notes = list(notes)
    known = stored_readings("note", notes) if same_labels else {}
    replace_passages("note", notes, (passages(note) for note in notes if note.trashed_at is None))
