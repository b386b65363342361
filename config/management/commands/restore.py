import sys
from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from django.conf import settings
from django.core.management import BaseCommand, CommandError

from config.runtime import backup, contents, database, locks
from config.runtime.home import Home


class Command(BaseCommand):
    help = "Replace the whole installation with a backup."
    # It starts the database itself, once the file has proved sound.
    needs_database = False

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("file", type=Path, help="a file made by `daybook backup`")
        parser.add_argument("--yes", action="store_true", help="replace existing data without being asked")

    def handle(self, *args: Any, file: Path, yes: bool, **options: Any) -> None:
        home = Home(settings.DAYBOOK_HOME)
        home.create()
        # With this lock held, no `serve` starts on a half-restored home.
        if not (lock := locks.try_acquire(home.lock("serve"))):
            raise CommandError(f"Daybook is running on {home.path}; stop it before restoring.")
        with lock, backup.unpacked(file) as found, database.running_stores():
            made_at = f"{found.made_at:%Y-%m-%d %H:%M} UTC"
            if database.other_connections():
                raise CommandError("Other processes are using the database; stop them before restoring.")
            if not yes and contents.was_used():
                self._confirm(made_at)
            if repeated := backup.restore(found):
                self.stdout.write(f"Repeated the erasures made since the backup: {repeated:,}.")
        self.stdout.write(f"Restored the backup of {made_at}. Start Daybook with `daybook serve`.")

    def _confirm(self, made_at: str) -> None:
        if not sys.stdin.isatty():
            raise CommandError(
                "This installation holds data, and nothing was changed. "
                f"To replace it all with the backup of {made_at}, add --yes."
            )
        self.stdout.write(f"Replace all data with the backup of {made_at}? [y/N] ", ending="")
        self.stdout.flush()
        if sys.stdin.readline().strip().lower() not in ("y", "yes"):
            raise CommandError("Nothing was changed.")
