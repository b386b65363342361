from dataclasses import dataclass

from django.db import connection

from memory import registry
from memory.access import Actor
from memory.llm import gateway
from memory.search import embedder


@dataclass(frozen=True)
class Status:
    pending: int
    embedder: str | None
    llm: str | None


def get_status(actor: Actor) -> Status:
    pending = sum(count(actor) for count in registry.pending_counters)
    return Status(pending=pending, embedder=embedder.describe(), llm=gateway.model_name())


def check_database() -> None:
    with connection.cursor() as cursor:
        cursor.execute("SELECT 1")
