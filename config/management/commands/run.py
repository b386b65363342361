from typing import Any

from django.core.management.base import BaseCommand, CommandParser

from memory.episodes import backlog as episodes
from memory.jobs.runner import run_to_end


class Command(BaseCommand):
    help = "Run a job now, for everyone, to its end."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("job", choices=["cleanup", "dream", "expire-users", "lifecycle", "reflect", "summarise"])

    def handle(self, *, job: str, **options: Any) -> None:
        done = run_to_end(job)
        if job == "reflect":
            done += run_to_end(episodes.JOB)
        counts = ", ".join(f"{name}: {count}" for name, count in done.items())
        self.stdout.write(f"Ran {job} ({counts or 'nothing to do'}).")
