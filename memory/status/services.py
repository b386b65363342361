from dataclasses import dataclass

from django.db import connection

from memory import registry
from memory.access import Actor


@dataclass(frozen=True)
class Status:
    pending: int
    embedder: str | None
    llm: str | None


def get_status(actor: Actor) -> Status:
    return Status(pending=sum(count(actor) for count in registry.pending_counters), embedder=None, llm=None)


def check_database() -> None:
    with connection.cursor() as cursor:
        cursor.execute("SELECT 1")
