import signal
import sys
import time
from collections import Counter
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any

from django.core.management.base import BaseCommand, CommandParser
from django.db import InterfaceError, OperationalError, connection

from memory.core.errors import Invalid
from memory.identity.bootstrap import act_as
from memory.transfer.vaults import services, watching
from memory.transfer.vaults.report import Event, Outcome, Report

RETRY_SECONDS = 5
# More lines than this of routine changes would bury the ones that need attention.
MOST_LISTED = 100


class Command(BaseCommand):
    help = "Sync a folder of Markdown with a space, both ways."

    def add_arguments(self, parser: CommandParser) -> None:
        sync = parser.add_subparsers(dest="action", required=True).add_parser("sync", help=self.help)
        sync.add_argument("directory", metavar="DIR", type=Path)
        sync.add_argument("--user", required=True, metavar="NAME")
        sync.add_argument("--space", metavar="SLUG", help="left out, the user's personal space")
        mode = sync.add_mutually_exclusive_group()
        mode.add_argument("--watch", action="store_true", help="keep syncing as either side changes")
        mode.add_argument("--dry-run", action="store_true", help="list what would change, and change nothing")
        empty = sync.add_mutually_exclusive_group()
        empty.add_argument(
            "--force", action="store_true", help="believe an empty folder or a missing project mark, and remove"
        )
        empty.add_argument("--reset", action="store_true", help="forget earlier syncs, so that nothing is removed")

    def handle(self, *, directory: Path, user: str, space: str | None, watch: bool, **options: Any) -> None:
        def sync(**flags: bool) -> Report:
            # The user is looked up each time, so a watch ends when they are deactivated.
            return services.sync_vault(act_as(user), directory=directory, space=space, **flags)

        report = sync(**{flag: options[flag] for flag in ("dry_run", "force", "reset")})
        self._print(report, dry_run=options["dry_run"])
        if watch:
            signal.signal(signal.SIGTERM, signal.default_int_handler)
            with suppress(KeyboardInterrupt):
                self._watch(directory, sync, lambda: services.space_state(act_as(user), space=space), report)

    def _watch(self, directory: Path, sync: Callable[[], Report], state: Callable[[], object], last: Report) -> None:
        self.stdout.write(f"Watching {directory}. Press Ctrl-C to stop.")
        self.stdout.flush()
        while True:
            try:
                for _change in watching.changes(directory.expanduser().resolve(), state):
                    report = sync()
                    # A bad file is reported once, not at every pass.
                    said = {event for event in last.events if event.outcome == Outcome.SKIPPED}
                    if news := [event for event in report.events if event not in said]:
                        self._print(Report(news, report.unchanged))
                    last = report
            except (OperationalError, InterfaceError):
                self.stderr.write(f"The database is not answering. Trying again in {RETRY_SECONDS} seconds.")
                connection.close()
                time.sleep(RETRY_SECONDS)
            except OSError as error:
                raise Invalid(str(directory), f"Can't be watched ({error}).") from None

    def _print(self, report: Report, *, dry_run: bool = False) -> None:
        routine = [event for event in report.events if not event.outcome.needs_attention]
        listed = routine if dry_run else routine[:MOST_LISTED]
        for event in listed:
            self.stdout.write(_line(event))
        if len(listed) < len(routine):
            self.stdout.write(f"... and {len(routine) - len(listed):,} more")
        for event in report.problems:
            self.stdout.write(self.style.WARNING(_line(event)))
        counts = Counter(event.outcome for event in report.events)
        totals = [f"{outcome} {counts[outcome]:,}" for outcome in Outcome if counts[outcome]]
        summary = ", ".join([*totals, f"unchanged {report.unchanged:,}"])
        self.stdout.write(f"Dry run, so nothing was changed: {summary}." if dry_run else f"Synced: {summary}.")
        self.stdout.flush()


def _line(event: Event) -> str:
    """File names can hold anything, escape sequences for the terminal included."""
    line = f"{event.outcome:<9}{event.path}" + (f"  ({event.detail})" if event.detail else "")
    line = "".join(char if char.isprintable() or char == "\u3000" else ascii(char)[1:-1] for char in line)
    return line.encode(sys.stdout.encoding, "backslashreplace").decode(sys.stdout.encoding)
