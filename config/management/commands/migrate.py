from typing import Any

from django.core.management.base import CommandParser
from django.core.management.commands import migrate

from config.runtime import database, upgrades


class Command(migrate.Command):
    help = "Back the database up, and upgrade it to this version."
    needs_migrations = False

    def add_arguments(self, parser: CommandParser) -> None:
        super().add_arguments(parser)
        parser.add_argument("--no-backup", action="store_true", help="you have made a backup of your own")

    def handle(self, *args: Any, **options: Any) -> None:
        # Code that calls this command has seen to the lock and the backup.
        if not self._called_from_command_line or options["plan"] or options["check_unapplied"]:  # type: ignore[attr-defined]
            super().handle(*args, **options)
            return
        to_a_target = bool(options["migration_name"])  # It may lie backwards.
        if to_a_target or database.needs_migrating():
            upgrades.refuse_under_a_server()
        with upgrades.changing_schema(back_up=not options["no_backup"], even_if_current=to_a_target):
            super().handle(*args, **options)
