from typing import Any

from django.core.management.base import BaseCommand

from memory.index import passages


class Command(BaseCommand):
    help = "Rebuild the search index from the notes, messages and memories."

    def handle(self, *args: Any, **options: Any) -> None:
        self.stdout.write(f"Indexed {passages.rebuild():,} notes, messages and memories.")
