from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from django.core.management.base import BaseCommand, CommandError
from django.template.defaultfilters import filesizeformat

from memory.core.files import replacing
from memory.identity.bootstrap import act_as
from memory.transfer.exports.services import export_own


class Command(BaseCommand):
    help = "Write everything that a user owns to a zip, which `daybook import` takes."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("file", type=Path, metavar="FILE")
        parser.add_argument("--user", required=True, metavar="NAME", help="whose data it is")

    def handle(self, *args: Any, file: Path, user: str, **options: Any) -> None:
        actor = act_as(user)
        try:
            with replacing(file) as draft, draft.open("wb") as written:
                written.writelines(export_own(actor).chunks)
        except OSError as error:
            raise CommandError(f"Can't write {file}: {error.strerror or error}.") from None
        self.stdout.write(f"Exported {user} to {file} ({filesizeformat(file.stat().st_size)}).")
