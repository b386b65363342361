"""This module imports uploaded Markdown. Unlike a sync, an import only adds: it never changes or removes a note."""

import posixpath
import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass

from django.db import transaction
from django.utils.translation import gettext as _

from memory.identity import access
from memory.identity.access import Actor, Reference
from memory.identity.models import Project, Space
from memory.identity.spaces import projects
from memory.notes import paths, screening, suppression
from memory.notes.front_matter import BLANK, Document
from memory.notes.models import Note, Revision
from memory.transfer.vaults import category_file, intake, memory_items, project_marks
from memory.transfer.vaults import files as vault_files
from memory.transfer.vaults.category_file import CategoryFile
from memory.transfer.vaults.report import Event, Outcome, Report


@dataclass(frozen=True)
class Imported:
    added: int  # Notes.
    known: int  # Notes that the space already had.
    problems: list[Event]


@transaction.atomic
def import_files(actor: Actor, *, space: Reference | None, files: Sequence[tuple[str, bytes]]) -> Imported:
    """`files` are paths with their bytes."""
    home = access.writable_space(actor, space)
    report = Report()
    documents: dict[str, Document] = {}
    categories = []
    for given, data in files:
        with report.skipping(given):
            path = unicodedata.normalize("NFC", given)
            vault_files.check_size(path, len(data))
            if vault_files.is_project_mark(path):
                _import_project(actor, home, posixpath.dirname(path), project_marks.read_name(path, data))
                continue
            path, document = paths.check(path), vault_files.parse(data)
            if category_file.is_category_file(path, document):
                categories.append(category_file.read(path, document))
                continue
            screened = _screened(actor, home, path, document)
            if free := _place(actor, home, path, {document, screened}, documents):
                documents[free] = screened
                if free != path:
                    report.add(Outcome.WARNING, path, _("Another note has this path, so this one is at %s.") % free)
            else:
                report.unchanged += 1
    notes = intake.add_notes(actor, home, documents, report)
    for file in categories:
        with report.attempt(file.path):
            _import_category(actor, home, file, report)
    return Imported(len(notes), report.unchanged, report.problems)


def _screened(actor: Actor, space: Space, path: str, document: Document) -> Document:
    """An erased note stays as it is, or its masks would hide that it was erased."""
    screened = screening.screen(actor, BLANK, document)
    return document if screened != document and suppression.suppressed_among(space.id, [(path, document)]) else screened


def _place(actor: Actor, space: Space, path: str, forms: set[Document], batch: dict[str, Document]) -> str | None:
    """Returns the first free path, or None if a note on the way holds the text in one of these forms, or once did."""
    for other in paths.alternatives(path):
        there = Note.objects.filter(space=space, path=other, trashed_at=None).values_list("id", flat=True).first()
        if not there and other not in batch:
            return other
        versions = Revision.objects.filter(access.revision_filter(actor), note=there)
        same = (versions.filter(front_matter=form.front_matter, body=form.body).exists() for form in forms)
        if batch.get(other) in forms or (there and any(same)):
            break
    return None


def _import_project(actor: Actor, space: Space, folder: str, name: str) -> None:
    found = Project.objects.filter(space=space, path=folder).first()
    if not found:
        projects.create_project(actor, space=space.id, path=folder, name=name)
    elif found.name == project_marks.default_name(folder) != name:
        projects.rename_project(actor, project=found.id, name=name)


def _import_category(actor: Actor, space: Space, file: CategoryFile, report: Report) -> None:
    category = memory_items.find_category(actor, space, file)
    memory_items.mute(actor, category, muted=category.muted or file.muted, path=file.path, report=report)
    known = {
        memory_items.item_of(memory).key for memory in memory_items.current_memories(space).filter(category=category)
    }
    for item in file.items:
        if item.key not in known:
            with report.attempt(file.path):
                memory_items.add_memory(actor, category, item, path=file.path, report=report)
