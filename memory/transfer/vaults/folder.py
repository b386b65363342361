"""This is the only code that touches a vault's files.

Every step from the root down opens one name without following links, so nothing outside the folder is reached, even
when a link appears while a sync runs.
"""

import os
import secrets
import stat
import unicodedata
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path, PurePosixPath

from django.utils.translation import gettext as _

from memory.core.errors import Conflict, DaybookError, Invalid
from memory.notes import paths
from memory.transfer.vaults import files
from memory.transfer.vaults.report import Report

_DIRECTORY = os.O_RDONLY | os.O_DIRECTORY


class Folder:
    """Paths are relative and in composed Unicode, however the disk spells them. A dry run changes only `digests`."""

    def __init__(self, root: Path, *, dry_run: bool = False) -> None:
        self.root = root
        self.dry_run = dry_run
        self.digests: dict[str, str] = {}
        self._unreadable: set[str] = set()
        self._spelling: dict[str, str] = {}

    def scan(self, report: Report) -> None:
        if self.root.exists():
            with _opened(self.root, _DIRECTORY) as root:
                self._scan(root, "", report)

    def hides(self, path: str) -> bool:
        """Tells whether the file, or a folder above it, can't be read. That must never be taken for a deletion."""
        if not self._unreadable:
            return False
        return any(str(part) in self._unreadable for part in (path, *PurePosixPath(path).parents))

    def read(self, path: str) -> bytes:
        """Refuses a file that has changed since the scan: someone is typing, and the next sync will see it."""
        with self._parent(path) as (parent, name):
            data = _read(parent, name, path)
        if files.digest(data) != self.digests.get(path):
            raise _changed()
        return data

    def create(self, path: str, text: str) -> None:
        _check(path)
        if path in self.digests:
            raise Conflict(_("Another file is at this path. Rename one of them."))
        data = files.encode(text)
        if not self.dry_run:
            with self._parent(path, create=True) as (parent, name):
                if _stat(parent, name):
                    raise _changed()
                _write(parent, name, data)
        self.digests[path] = files.digest(data)

    def replace(self, path: str, text: str) -> None:
        data = files.encode(text, like=self.read(path))
        if not self.dry_run:
            with self._parent(path) as (parent, name):
                _write(parent, name, data)
        self.digests[path] = files.digest(data)

    def move(self, path: str, new_path: str) -> None:
        if not self.dry_run:
            with self._parent(path) as (parent, name), self._parent(new_path, create=True) as (new_parent, new_name):
                source, target = _stat(parent, name), _stat(new_parent, new_name)
                # Where letter case is ignored, a change of case finds the file itself in the way.
                if not source or (target and not os.path.samestat(source, target)):
                    raise _changed()
                os.rename(name, new_name, src_dir_fd=parent, dst_dir_fd=new_parent)
        self.digests[new_path] = self.digests.pop(path)

    def delete(self, path: str) -> None:
        self.read(path)
        if not self.dry_run:
            with self._parent(path) as (parent, name):
                os.unlink(name, dir_fd=parent)
        del self.digests[path]

    def _scan(self, directory: int, prefix: str, report: Report) -> None:
        with os.scandir(directory) as found:
            entries = sorted(found, key=lambda entry: entry.name)
        for entry in entries:
            path = prefix + unicodedata.normalize("NFC", entry.name)
            may_be_folder = entry.is_dir(follow_symlinks=False) or entry.is_symlink()
            if not (files.is_vault_file(path) or (may_be_folder and not files.is_ignored_folder(entry.name))):
                continue
            with report.skipping(path):
                try:
                    self._scan_entry(directory, entry, path, report)
                except (DaybookError, OSError):
                    self._unreadable.add(path)
                    raise

    def _scan_entry(self, directory: int, entry: os.DirEntry[str], path: str, report: Report) -> None:
        if entry.is_symlink():
            raise Invalid("file", _("A symbolic link is never followed."))
        if path in self._spelling:
            raise Invalid("file", _("Another name here differs from this one only in its Unicode form."))
        self._spelling[path] = entry.name
        if not files.is_project_mark(path):
            paths.check(path)
        if entry.is_dir(follow_symlinks=False):
            with _opened(entry.name, _DIRECTORY | os.O_NOFOLLOW, directory) as child:
                self._scan(child, f"{path}/", report)
        else:
            self.digests[path] = files.digest(_read(directory, entry.name, path))

    @contextmanager
    def _parent(self, path: str, *, create: bool = False) -> Iterator[tuple[int, str]]:
        parts = _check(path).split("/")
        *folders, name = (self._spelling.get("/".join(parts[: n + 1]), part) for n, part in enumerate(parts))
        with ExitStack() as stack:
            directory = stack.enter_context(_opened(self.root, _DIRECTORY))
            for folder in folders:
                if create:
                    with suppress(FileExistsError):
                        os.mkdir(folder, dir_fd=directory)
                directory = stack.enter_context(_opened(folder, _DIRECTORY | os.O_NOFOLLOW, directory))
            yield directory, name


def _check(path: str) -> str:
    if any(part in ("", ".", "..") for part in path.split("/")) or not files.is_vault_file(path):
        raise Invalid("path", _("A vault can't hold a file at this path."))
    return path


@contextmanager
def _opened(name: Path | str, flags: int, parent: int | None = None) -> Iterator[int]:
    descriptor = os.open(name, flags, 0o666, dir_fd=parent)
    try:
        yield descriptor
    finally:
        os.close(descriptor)


def _stat(parent: int, name: str) -> os.stat_result | None:
    with suppress(FileNotFoundError):
        return os.stat(name, dir_fd=parent, follow_symlinks=False)
    return None


def _read(parent: int, name: str, path: str) -> bytes:
    # Without O_NONBLOCK, opening a named pipe would wait for ever.
    with _opened(name, os.O_RDONLY | os.O_NOFOLLOW | os.O_NONBLOCK, parent) as descriptor:
        status = os.fstat(descriptor)
        if not stat.S_ISREG(status.st_mode):
            raise Invalid("file", _("Not a regular file."))
        files.check_size(path, status.st_size)
        with open(descriptor, "rb", buffering=0, closefd=False) as file:
            return file.readall()


def _write(parent: int, name: str, data: bytes) -> None:
    """Replaces the file in one step, so that neither an editor nor a crash finds half of it."""
    temporary = f".daybook-{secrets.token_hex(8)}.tmp"
    try:
        with _opened(temporary, os.O_WRONLY | os.O_CREAT | os.O_EXCL, parent) as descriptor:
            with open(descriptor, "wb", closefd=False) as file:
                file.write(data)
            if old := _stat(parent, name):
                os.fchmod(descriptor, stat.S_IMODE(old.st_mode))
                os.fsync(descriptor)
        os.rename(temporary, name, src_dir_fd=parent, dst_dir_fd=parent)
    finally:
        with suppress(FileNotFoundError):
            os.unlink(temporary, dir_fd=parent)


def _changed() -> Conflict:
    return Conflict(_("The file changed during the sync, or another one is in the way."))
