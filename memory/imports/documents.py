"""Hands imported Markdown to the vault's importer."""

from collections.abc import Sequence

from memory.access import Actor
from memory.imports.models import Import
from memory.imports.records import Document, Item, Outcome, Problem
from memory.vaults.importing import import_files


def write(actor: Actor, upload: Import, items: Sequence[Item]) -> Outcome:
    files = [(item.path, item.data) for item in items if isinstance(item, Document)]
    imported = import_files(actor, space=upload.space_id, files=files)
    problems = [item for item in items if isinstance(item, Problem)]
    problems += [Problem(event.path, event.detail) for event in imported.problems]
    return Outcome(notes=imported.added, known=imported.known, problems=problems)
