"""This module decides which commands may change a database's schema, and makes the backup that comes first."""

import hashlib
import sys
from collections.abc import Iterator
from contextlib import contextmanager

from django.conf import settings
from django.core.management import CommandError
from django.utils import timezone

from config.runtime import backup, contents, database, locks
from config.runtime.errors import StartupError
from config.runtime.home import BACKUP_DAYS, Home


def upgrade() -> None:
    """`serve` calls this. Of several roles that start at once, the first backs up and migrates while the rest wait."""
    with changing_schema():
        database.migrate()


def require_current() -> None:
    """Other commands call this. They set up an empty database, and leave one with data as it is."""
    with database.setup_lock():
        database.refuse_newer()
        if database.needs_migrating() and contents.holds_data():
            raise StartupError(
                "This database is from an older Daybook, and nothing was changed. Stop the old version, then run "
                "`daybook serve` or `daybook migrate`, which back it up and upgrade it."
            )
        database.migrate()
    Home(settings.DAYBOOK_HOME).delete_old_backups()


@contextmanager
def changing_schema(*, back_up: bool = True, even_if_current: bool = False) -> Iterator[None]:
    with database.setup_lock():
        database.refuse_newer()
        changes_data = (even_if_current or database.needs_migrating()) and contents.holds_data()
        if changes_data and back_up:
            _back_up()
        yield
    if changes_data and "postgres" in settings.DAYBOOK_EMBEDDED_STORES:
        # Version 0.1.0 let PostgreSQL log its errors, which can quote users' text.
        Home(settings.DAYBOOK_HOME).log("postgres").write_bytes(b"")


def refuse_under_a_server() -> None:
    """A running server would go on writing after the backup, and with the old code."""
    home = Home(settings.DAYBOOK_HOME)
    home.create()
    if locks.is_held(home.lock("serve")):
        raise StartupError(f"Daybook is running on {home.path}; stop it before migrating.")


def _back_up() -> None:
    # The name has the schema's hash, so that an upgrade that fails halfway and is tried again keeps its first backup.
    schema = hashlib.sha256(" ".join(sorted(database.applied_migrations())).encode()).hexdigest()[:8]
    file = Home(settings.DAYBOOK_HOME).upgrade_backup(f"{timezone.now():%Y-%m-%d}-{schema}")
    print(f"Backing up to {file} before upgrading. It is kept for {BACKUP_DAYS} days.", file=sys.stderr, flush=True)
    try:
        backup.write_backup(file, make_folder=True)
    except (CommandError, StartupError) as error:
        raise StartupError(
            f"The database was not upgraded, because the backup failed. {error} "
            "Put that right, or make a backup of your own and run `daybook migrate --no-backup`."
        ) from error
