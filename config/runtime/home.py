"""This module lays out DAYBOOK_HOME, the directory that holds one installation's data."""

import hashlib
import os
import re
import secrets
import shutil
import tempfile
import time
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

import platformdirs

from config.runtime import locks
from config.runtime.errors import StartupError
from memory.core.files import replacing

# A socket's path must fit in about 100 bytes, and is written into URLs and libpq's comma-separated host list.
_FIT_FOR_SOCKETS = re.compile(r"[A-Za-z0-9_./-]{1,75}")
# This is long enough to find that an upgrade went wrong. A backup keeps what is erased later, so it is no longer.
BACKUP_DAYS = 7


def default_home() -> Path:
    checkout = Path(__file__).resolve().parents[2]
    if (checkout / "manage.py").exists():
        return checkout / ".daybook"
    return platformdirs.user_data_path("daybook")


@dataclass(frozen=True)
class Home:
    path: Path

    @property
    def postgres(self) -> Path:
        return self.path / "postgres"

    @property
    def valkey(self) -> Path:
        return self.path / "valkey"

    @property
    def short_path(self) -> Path:
        """Returns the path that clients of the sockets use: the home, or a link to it when its own path is unfit."""
        if _FIT_FOR_SOCKETS.fullmatch(str(self.path)):
            return self.path
        digest = hashlib.sha256(os.fsencode(self.path)).hexdigest()[:16]
        return Path(f"/tmp/daybook-{os.geteuid()}-{digest}")

    @property
    def postgres_socket_dir(self) -> Path:
        return self.short_path / self.postgres.name

    @property
    def valkey_socket(self) -> Path:
        return self.short_path / self.valkey.name / "valkey.sock"

    def lock(self, name: str) -> Path:
        return self.path / "locks" / name

    def log(self, name: str) -> Path:
        return self.path / "logs" / f"{name}.log"

    def upgrade_backup(self, name: str) -> Path:
        return self.path / "backups" / f"before-upgrade-{name}.zip"

    def delete_old_backups(self) -> None:
        """Deletes only the backups made for an upgrade, and the drafts of any that was killed."""
        pattern = self.upgrade_backup("*")
        for path in (*pattern.parent.glob(pattern.name), *pattern.parent.glob(".daybook-*")):
            with suppress(FileNotFoundError):  # Roles may share a home.
                if time.time() - path.stat().st_mtime > BACKUP_DAYS * 24 * 3600:
                    (shutil.rmtree if path.is_dir() else Path.unlink)(path)

    def create(self) -> None:
        try:
            self.path.mkdir(mode=0o700, parents=True, exist_ok=True)
            tempfile.TemporaryFile(dir=self.path).close()
            for folder in (self.path / "locks", self.path / "logs"):
                folder.mkdir(mode=0o700, exist_ok=True)
        except OSError as error:
            raise self._unusable(error) from error

    def link_short_path(self) -> None:
        link = self.short_path
        if link == self.path:
            return
        try:
            link.symlink_to(self.path)
        except FileExistsError:
            if link.lstat().st_uid != os.geteuid() or link.resolve() != self.path:
                raise StartupError(f"{link} is in the way of Daybook's sockets; remove it.") from None

    def unlink_short_path(self) -> None:
        if self.short_path != self.path:
            self.short_path.unlink(missing_ok=True)

    def secret_key(self) -> str:
        """Returns the installation's signing key, which is generated on first use."""
        file = self.path / "secret_key"
        try:
            if not file.exists():
                self.create()
                with locks.acquire(self.lock("secret_key")):
                    if not file.exists():
                        self.set_secret_key(secrets.token_urlsafe(48))
            return file.read_text().strip()
        except OSError as error:
            raise self._unusable(error) from error

    def set_secret_key(self, key: str) -> None:
        with replacing(self.path / "secret_key") as draft:
            draft.write_text(key)

    def _unusable(self, error: OSError) -> StartupError:
        cause = "Not a directory" if isinstance(error, FileExistsError) else error.strerror
        return StartupError(f"Daybook can't write to {self.path} ({cause}); set DAYBOOK_HOME to a writable directory.")
