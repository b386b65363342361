"""Turns what may load into items of text."""

from collections.abc import Iterator, Sequence

from contexts.curation.lineup import CuratedNote, Slot
from contexts.curation.scopes import Scope
from contexts.packing.blocks import Block, block, wrapper
from contexts.packing.prefix import Item, Section
from memory import markup
from memory.access import Actor
from memory.categories.services import preloaded_summaries

PERSONAL = Section(wrapper("pinned"), place=1)
MEMORY = Section(wrapper("memory"), place=3)


def note_items(scopes: Sequence[Scope], lineups: Sequence[Sequence[Slot]]) -> Iterator[Item]:
    """A note that is reached in several ways comes once, at its highest place."""
    seen = set()
    for scope, slots in zip(scopes, lineups, strict=True):
        project = scope.project
        section = Section(wrapper("project", name=project.name, folder=project.path), place=0) if project else PERSONAL
        for slot in slots:
            for note in slot.notes:
                if note.id not in seen:
                    seen.add(note.id)
                    yield Item(note.id, "note", note.title, slot.via, section, _note(note), note.version, note)


def category_items(actor: Actor) -> Iterator[Item]:
    for summary in preloaded_summaries(actor):
        text = block(markup.element("category", f"\n{summary.text}\n", name=summary.name))
        yield Item(summary.id, "category", summary.name, "memory", MEMORY, text, source=summary)


def _note(note: CuratedNote) -> Block:
    if note.body is None:
        # The body alone is over the budget, so there is no need to render it.
        return Block("", note.tokens)
    return block(markup.element("note", f"\n{note.body.rstrip()}\n", title=note.title, path=note.path))
