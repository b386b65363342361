"""Hands imported Markdown to the vault's importer."""

from collections.abc import Sequence

from memory.identity.access import Actor
from memory.transfer.uploads.models import Import
from memory.transfer.uploads.records import Document, Item, Outcome, Problem
from memory.transfer.vaults.importing import import_files


def write(actor: Actor, upload: Import, items: Sequence[Item]) -> Outcome:
    files = [(item.path, item.data) for item in items if isinstance(item, Document)]
    imported = import_files(actor, space=upload.space_id, files=files)
    problems = [item for item in items if isinstance(item, Problem)]
    problems += [Problem(event.path, event.detail) for event in imported.problems]
    return Outcome(notes=imported.added, known=imported.known, problems=problems)
