from typing import Any

from django.core.management.base import BaseCommand

from memory.search.reindexing import rebuild


class Command(BaseCommand):
    help = "Rebuild the search index from the notes, messages and memories."

    def handle(self, *args: Any, **options: Any) -> None:
        self.stdout.write(f"Indexed {rebuild():,} notes, messages and memories.")
