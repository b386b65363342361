"""This module turns files into new notes in bulk, for both a sync and an import."""

from collections.abc import Mapping

from django.utils.translation import gettext as _

from memory.core.errors import Conflict
from memory.identity.access import Actor
from memory.identity.models import Space
from memory.notes import drafts, front_matter, store, suppression
from memory.notes.front_matter import Document
from memory.notes.models import Note
from memory.transfer.vaults.report import Outcome, Report


def add_notes(actor: Actor, space: Space, documents: Mapping[str, Document], report: Report) -> list[Note]:
    erased = suppression.suppressed_among(space.id, documents.items())
    ready = []
    for path, document in documents.items():
        with report.skipping(path):
            if (path, document) in erased:
                raise Conflict(_("This note was erased for good, so it is not brought back. Delete the file."))
            ready.append(drafts.draft(path, document))
    try:
        notes = store.insert(actor, space, ready)
    except Conflict:
        notes = []
        for draft in ready:
            with report.skipping(draft.path):
                notes += store.insert(actor, space, [draft])
    for note in notes:
        report.add(Outcome.ADDED, note.path)
        warn_of_broken_front_matter(note, report)
    return notes


def warn_of_broken_front_matter(note: Note, report: Report) -> None:
    if problem := front_matter.problem(note.body):
        report.add(Outcome.WARNING, note.path, problem)
