from typing import Any

from django.core.management.base import BaseCommand

from memory.search import index


class Command(BaseCommand):
    help = "Rebuild the search index from the notes, messages and memories."

    def handle(self, *args: Any, **options: Any) -> None:
        self.stdout.write(f"Indexed {index.rebuild():,} notes, messages and memories.")
