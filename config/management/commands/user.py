import sys
from getpass import getpass
from typing import Any

from django.core.management.base import BaseCommand, CommandError, CommandParser

from memory.identity import bootstrap


class Command(BaseCommand):
    help = "Add a user, or set a user's password."

    def add_arguments(self, parser: CommandParser) -> None:
        actions = parser.add_subparsers(dest="action", required=True)
        add = actions.add_parser("add", help="Add a user, and the tenant if it is new.")
        add.add_argument("--tenant", required=True, metavar="SLUG")
        add.add_argument("--tenant-admin", action="store_true")
        add.add_argument("--superuser", action="store_true")
        add.add_argument(
            "--timezone", metavar="ZONE", help="By default the machine's, then the browser's at first login."
        )
        for action in (add, actions.add_parser("password", help="Set a user's password.")):
            action.add_argument("name", metavar="NAME")
            action.add_argument("--password-stdin", action="store_true", help="Read the password without a prompt.")

    def handle(self, *, action: str, name: str, password_stdin: bool, **options: Any) -> None:
        password = sys.stdin.readline().rstrip("\r\n") if password_stdin else _ask_password()
        if action == "password":
            bootstrap.reset_password(name, password=password)
            self.stdout.write(f"Set the password of {name}.")
            return
        details = {key: options[key] for key in ("tenant", "timezone", "tenant_admin", "superuser")}
        bootstrap.add_user(name, password=password, **details)
        self.stdout.write(f"Added {name} to the tenant {options['tenant']}.")


def _ask_password() -> str:
    try:
        password, again = getpass(), getpass("Password (again): ")
    except EOFError:
        raise CommandError("No password was typed. In a script, use --password-stdin.") from None
    if password != again:
        raise CommandError("The two passwords differ.")
    return password
