"""Turns curated notes into items of text."""

from collections.abc import Iterator, Sequence

from contexts.curation.copies import doubts_of_notes
from contexts.curation.lineup import CuratedNote, Slot
from contexts.curation.scopes import Scope
from contexts.packing.blocks import Block, block, wrapper
from contexts.packing.prefix import Cited, Item, Section
from memory.core import markup
from memory.identity.access import Actor
from memory.memories.doubts import remark

PERSONAL = Section(wrapper("pinned"), place=1)


def note_items(actor: Actor, scopes: Sequence[Scope], lineups: Sequence[Sequence[Slot]]) -> Iterator[Item]:
    """A note that is reached in several ways comes once, at its highest place."""
    notes = (note for slots in lineups for slot in slots for note in slot.notes)
    doubted = doubts_of_notes(actor, [(note.id, note.from_memory, note.body) for note in notes])
    seen = set()
    for scope, slots in zip(scopes, lineups, strict=True):
        project = scope.project
        section = Section(wrapper("project", name=project.name, folder=project.path), place=0) if project else PERSONAL
        for slot in slots:
            for note in slot.notes:
                if note.id not in seen:
                    seen.add(note.id)
                    cited = [Cited(note.id, "note", note.version)]
                    later = doubted.get(note.id, ())
                    text = _note(note, remark(later, actor.zone))
                    yield Item(note.id, "note", note.title, slot.via, section, text, cited, note, doubts=later)


def _note(note: CuratedNote, doubt: str) -> Block:
    if note.body is None:
        # The body alone is over the budget, so there is no need to render it.
        return Block("", note.tokens)
    return block(markup.element("note", f"\n{note.body.rstrip()}{doubt}\n", title=note.title, path=note.path))
