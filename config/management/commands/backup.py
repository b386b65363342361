from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from django.core.management import BaseCommand, CommandError

from config.runtime.backup import write_backup
from config.runtime.contents import holds_data


class Command(BaseCommand):
    help = "Save the whole installation to a file, also while it runs."
    # The backup made just before an upgrade must hold the database as it was.
    needs_migrations = False

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("file", type=Path, help="the zip file to write")

    def handle(self, *args: Any, file: Path, **options: Any) -> None:
        # A scheduled backup that lacks DAYBOOK_HOME would otherwise save nothing, night after night.
        if not holds_data():
            raise CommandError("This installation is empty, so there is nothing to back up; check DAYBOOK_HOME.")
        write_backup(file)
        self.stdout.write(f"Saved {file} ({file.stat().st_size / 2**20:.1f} MB). It holds everyone's data: guard it.")
