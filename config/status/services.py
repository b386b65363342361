import time
from contextlib import suppress
from dataclasses import dataclass
from functools import lru_cache

from django.conf import settings
from django.db import ProgrammingError, connection, transaction

from memory.ai import embedder
from memory.ai.llm import gateway
from memory.core import disk
from memory.erasure.retention import failing_rounds
from memory.identity import access
from memory.identity.access import Actor
from memory.jobs.definitions import jobs


@dataclass(frozen=True)
class Status:
    pending: int
    failing: int
    embedder: str | None
    llm: str | None


def get_status(actor: Actor) -> Status:
    pending = sum(job.pending(actor) for job in jobs.values())
    failing = failing_rounds().filter(space__in=access.readable_space_ids(actor)).count()
    return Status(pending=pending, failing=failing, embedder=embedder.describe(), llm=gateway.model_name())


def check_health() -> None:
    """Raises unless the database answers and there is room to write."""
    connection.check_taking_connections()  # type: ignore[attr-defined]
    with connection.cursor() as cursor:
        cursor.execute("SELECT 1")
    if disk.is_low() or disk.was_just_full():
        raise disk.DiskFull
    if "postgres" not in settings.DAYBOOK_EMBEDDED_STORES:
        _try_a_write(int(time.monotonic() / disk.REMEMBERED_SECONDS))


@lru_cache(maxsize=1)
def _try_a_write(_period: int) -> None:
    """Another machine's disk can't be measured. A role that may not make temporary tables goes without this."""
    with suppress(ProgrammingError), transaction.atomic(), connection.cursor() as cursor:
        cursor.execute("CREATE TEMPORARY TABLE health AS SELECT 1")
        transaction.set_rollback(True)
