"""Hands imported Markdown to the vault's importer."""

from collections.abc import Sequence

from memory.access import Actor
from memory.imports.models import Import
from memory.imports.records import Document, Item, Outcome, Problem
from memory.vaults.files import in_memory_folder, is_project_mark
from memory.vaults.importing import import_files


def write(actor: Actor, upload: Import, items: Sequence[Item]) -> Outcome:
    files = [(item.path, item.data) for item in items if isinstance(item, Document)]
    added, faults = import_files(actor, space=upload.space_id, files=files)
    sound = {path for path, _data in files} - {path for path, _message in faults}
    notes = [path for path in sound if not is_project_mark(path) and not in_memory_folder(path)]
    problems = [item for item in items if isinstance(item, Problem)] + [Problem(*fault) for fault in faults]
    return Outcome(notes=added, known=max(0, len(notes) - added), problems=problems)
