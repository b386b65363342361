"""The `daybook` command runs Django's management commands, and gives each the database that it needs."""

import signal
import sys
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from difflib import get_close_matches
from importlib.metadata import version

import django
from django.apps import apps
from django.conf import settings
from django.core.exceptions import ImproperlyConfigured
from django.core.management import BaseCommand, CommandError, get_commands, load_command_class
from django.db import DatabaseError

from config.runtime import logs
from config.runtime.errors import StartupError
from daybook_client import cli as client
from memory.core.errors import DaybookError

# One of our own commands says the same with `needs_database = False` or `needs_migrations = False`.
WITHOUT_DATABASE = {
    *("check", "collectstatic", "compilemessages", "diffsettings"),
    *("findstatic", "makemessages", "makemigrations", "spectacular"),
}
WITHOUT_MIGRATIONS = {"dbshell", "showmigrations", "sqlmigrate"}
WITH_MODELS = {"demo", "import", "run"}


class _NoDatabaseRouter:
    """Keeps makemigrations from connecting just to look at the history of applied migrations."""

    def allow_migrate(self, *args: object, **hints: object) -> bool:
        return False


def main() -> None:
    # Unwinding, unlike the default death, lets go of the stores in good order.
    signal.signal(signal.SIGTERM, lambda *_: sys.exit(128 + signal.SIGTERM))
    try:
        _dispatch(sys.argv[1:])
    except (CommandError, DaybookError, StartupError, ImproperlyConfigured) as error:
        print(error, file=sys.stderr)
        sys.exit(getattr(error, "returncode", 1))
    except KeyboardInterrupt:
        sys.exit(128 + signal.SIGINT)


def _dispatch(arguments: list[str]) -> None:
    if arguments and arguments[0] in client.names():
        sys.exit(client.run(arguments[0], arguments[1:]))
    # The supervisor runs for months and needs none of the apps, which would double its size.
    if arguments[:1] != ["serve"]:
        django.setup()
    match arguments:
        case [] | ["help" | "--help" | "-h"]:
            print(_overview())
        case ["version" | "--version"]:
            print(f"Daybook {version('daybook')}")
        case ["help", name, *_]:
            _run(name, ["--help"])
        case [name, *rest]:
            _run(name, rest)


def _run(name: str, arguments: list[str]) -> None:
    command = _load(name)
    command._called_from_command_line = True  # type: ignore[attr-defined]
    options = vars(command.create_parser("daybook", name).parse_args(arguments))
    if type(command).__module__.partition(".")[0] == "config":  # They run from cron too, whose output is kept.
        logs.log_uncaught_errors()
    if name == "makemigrations":
        settings.DATABASE_ROUTERS = [_NoDatabaseRouter()]
    if name in WITH_MODELS:
        from config.runtime.setup import fetch_models

        fetch_models()
    with ExitStack() as stack:
        if getattr(command, "needs_database", name not in WITHOUT_DATABASE):
            from config.runtime import database, upgrades

            stack.enter_context(_naming_a_full_disk())
            stack.enter_context(database.running_stores())
            if getattr(command, "needs_migrations", name not in WITHOUT_MIGRATIONS):
                upgrades.require_current()
        command.execute(*options.pop("args", ()), **options)


@contextmanager
def _naming_a_full_disk() -> Iterator[None]:
    from memory.core import disk

    try:
        yield
    except (DatabaseError, OSError) as error:
        if disk.is_to_blame(error):
            raise disk.DiskFull from error
        raise


def _load(name: str) -> BaseCommand:
    commands = get_commands() if apps.ready else {"serve": "config"}
    if name not in commands:
        advice = "".join(f"did you mean `{near}`? " for near in get_close_matches(name, _our_commands(), n=1))
        raise CommandError(f"There is no command `{name}`; {advice or 'see `daybook --help`.'}".strip(), returncode=2)
    return load_command_class(commands[name], name)


def _our_commands() -> list[str]:
    ours = (name for name, app in get_commands().items() if app == "config")
    return sorted(ours, key=lambda name: (name != "serve", name))


def _overview() -> str:
    summaries = {name: _load(name).help.strip().partition("\n")[0] for name in _our_commands()} | client.summaries()
    return "\n".join(
        [
            "Daybook, a memory server for AI agents.\n\nUsage: daybook COMMAND [OPTIONS]\n\nCommands:",
            *(f"  {name:<12}{summary}" for name, summary in summaries.items()),
            "\n`daybook COMMAND --help` explains one. Django's own commands, such as `shell`, work too.",
            f"Data is kept in {settings.DAYBOOK_HOME} (set DAYBOOK_HOME to change that).",
        ]
    )
