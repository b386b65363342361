from contextlib import suppress
from pathlib import Path

from django.db import transaction
from django.db.models import Count, Max, Sum
from django.utils.translation import gettext as _

from memory.core.errors import Conflict, DaybookError, Invalid
from memory.core.validators import check_storable
from memory.identity import access
from memory.identity.access import Actor, Reference
from memory.identity.models import Project
from memory.memories.models import Category, Memory
from memory.notes.models import Note
from memory.transfer.vaults import category_file, files
from memory.transfer.vaults.folder import Folder
from memory.transfer.vaults.memory_sync import MemorySync
from memory.transfer.vaults.models import Vault
from memory.transfer.vaults.note_sync import NoteSync
from memory.transfer.vaults.project_marks import ProjectSync
from memory.transfer.vaults.report import Report


@transaction.atomic
def sync_vault(
    actor: Actor,
    *,
    directory: Path,
    space: Reference | None = None,
    dry_run: bool = False,
    force: bool = False,
    reset: bool = False,
) -> Report:
    """A sync is one transaction. If it is cut short, the files it wrote match their notes, and the next adopts them.

    A dry run does the same work, but writes no file and is rolled back.
    """
    home = access.writable_space(actor, space)
    root = directory.expanduser().resolve()
    check_storable("folder", str(root))
    if reset:
        Vault.objects.filter(space=home, folder=str(root)).delete()
    # The lock makes a second sync of the same folder wait.
    vault = Vault.objects.select_for_update().get_or_create(space=home, folder=str(root))[0]
    report, folder = Report(), Folder(root, dry_run=dry_run)
    try:
        folder.scan(report)
        if not force:
            _refuse_emptied(vault, folder)
        if not dry_run:
            root.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise Invalid(str(directory), error.strerror or str(error)) from None

    markdown = [path for path in folder.digests if not files.is_project_mark(path)]
    category_paths = _category_paths(vault, folder)
    ProjectSync(actor, vault, folder, report, force=force).run()
    NoteSync(actor, vault, folder, report).run([path for path in markdown if path not in category_paths])
    MemorySync(actor, vault, folder, report).run(category_paths)
    vault.save()
    transaction.set_rollback(dry_run)
    return report


def space_state(actor: Actor, *, space: Reference | None = None) -> object:
    """Returns a value that changes whenever the space has something new for its folders. It is cheaper than a sync."""
    home = access.writable_space(actor, space)
    return (
        Note.objects.filter(space=home).aggregate(Count("id"), Sum("version"), Max("updated_at")),
        Memory.objects.filter(space=home).aggregate(Count("id"), Sum("version"), Max("created_at")),
        set(Category.objects.filter(space=home).values_list("id", "muted")),
        set(Project.objects.filter(space=home).values_list("path", "name")),
    )


def _refuse_emptied(vault: Vault, folder: Folder) -> None:
    """An unmounted disk or a failed checkout looks just like someone who deleted everything."""
    if not all(map(files.is_project_mark, folder.digests)):
        return
    synced = vault.notes.filter(note__trashed_at=None).count() + len(vault.category_files)
    if synced:
        message = _(
            "%(folder)s is empty or missing, but its last sync left %(count)s files there. Nothing was changed. "
            "Add --reset to write them again, or --force to move what they held to the trash."
        )
        raise Conflict(message % {"folder": folder.root, "count": synced}, code="empty_folder")


def _category_paths(vault: Vault, folder: Folder) -> set[str]:
    """A file stays what it was at the last sync, so a slip in its front matter doesn't turn memories into a note."""
    candidates = set(filter(files.in_memory_folder, folder.digests))
    found = candidates & {path for path, _muted in vault.category_files.values()}
    notes = Note.objects.filter(space=vault.space, path__in=candidates, trashed_at=None).values_list("path", flat=True)
    synced = vault.notes.filter(path__in=candidates).values_list("path", flat=True)
    for path in candidates - found - {*notes, *synced}:
        # What can't be read is reported when it is tried as a note.
        with suppress(DaybookError, OSError):
            if category_file.is_category_file(path, files.parse(folder.read(path))):
                found.add(path)
    return found
