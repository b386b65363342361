import threading
from argparse import ArgumentParser
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from django.core.management.base import BaseCommand, CommandError
from django.db import connection
from rich.console import Console
from rich.progress import Progress

from memory.identity.bootstrap import act_as
from memory.jobs.runner import run_unit_to_end
from memory.transfer.imports import services
from memory.transfer.imports.formats import FORMATS
from memory.transfer.imports.progress import JOB
from memory.transfer.uploads.models import Import

REFRESH_SECONDS = 0.5


class Command(BaseCommand):
    help = "Import Daybook's own export, a transcript, a ChatGPT or Claude export, Claude Code sessions, or Markdown."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("file", type=Path, metavar="FILE")
        parser.add_argument("--user", required=True, metavar="NAME", help="whose import it is")
        parser.add_argument("--space", metavar="SLUG", help="where it goes (default: the user's personal space)")
        parser.add_argument("--me", default="", metavar="SPEAKER", help="which speaker of a transcript is the user")

    def handle(self, *args: Any, file: Path, user: str, space: str | None, me: str, **options: Any) -> None:
        actor = act_as(user)
        if file.is_dir():
            raise CommandError(f"{file} is a folder. Zip it, or use `daybook vault sync` for a folder of Markdown.")
        try:
            with file.open("rb") as opened:
                upload = services.start_import(actor, file=opened, name=file.name, space=space, me=me)
        except OSError as error:
            raise CommandError(f"Can't read {file}: {error.strerror or error}.") from None
        with _progress_bar(upload):
            run_unit_to_end(JOB, upload.id)
        self._report(services.get_import(actor, import_id=upload.id))

    def _report(self, upload: Import) -> None:
        for error in upload.errors:
            self.stderr.write(f"{error['place']}: {error['message']}")
        others = f"Other rows: {upload.others:,}. " if upload.others else ""
        self.stdout.write(
            f"{FORMATS[upload.format].label}. Conversations: {upload.conversations:,}. Messages: {upload.messages:,}. "
            f"Notes: {upload.notes:,}. {others}Already here: {upload.known:,}. Errors: {upload.error_count:,}."
        )
        if upload.status == Import.Status.FAILED:
            raise CommandError("The import failed.")


@contextmanager
def _progress_bar(upload: Import) -> Iterator[None]:
    """The bar follows the import's row, since a running server's worker may run slices of the job too."""
    finished = threading.Event()
    with Progress(console=Console(stderr=True)) as bar:
        stages = {"reading": bar.add_task("Reading", total=1), "indexing": bar.add_task("Indexing", total=1)}

        def follow() -> None:
            while not finished.wait(REFRESH_SECONDS):
                if (current := Import.objects.filter(id=upload.id).first()) and current.stage:
                    bar.update(stages["reading"], completed=current.progress if current.unread_parts else 1)
                    bar.update(stages[current.stage], completed=current.progress)
            connection.close()

        follower = threading.Thread(target=follow)
        follower.start()
        try:
            yield
        finally:
            finished.set()
            follower.join()
        for stage in stages.values():
            bar.update(stage, completed=1)
