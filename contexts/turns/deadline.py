from collections.abc import Callable, Mapping
from concurrent.futures import ThreadPoolExecutor, wait
from functools import lru_cache
from typing import Any
from uuid import UUID

from django.db import connection

# For each tenant, so that one's slow reads can't make another's late. Fewer than the pool's spare connections.
HELPERS = 12


def gather(reads: Mapping[str, Callable[[], Any]], *, tenant_id: UUID, seconds: float | None) -> dict[str, Any]:
    """The results that are ready in time. A read that failed raises, so that an outage never looks like lateness.

    One that is late runs on unheard, which leaves a cold search index warm for the next turn.
    """
    if seconds is None:
        return {name: read() for name, read in reads.items()}
    futures = {name: _helpers(tenant_id).submit(_with_own_connection, read) for name, read in reads.items()}
    ready, late = wait(futures.values(), timeout=seconds)
    for future in late:
        future.cancel()
    return {name: future.result() for name, future in futures.items() if future in ready}


@lru_cache(maxsize=64)
def _helpers(tenant_id: UUID) -> ThreadPoolExecutor:
    return ThreadPoolExecutor(max_workers=HELPERS, thread_name_prefix="context")


def _with_own_connection(read: Callable[[], Any]) -> Any:
    try:
        return read()
    finally:
        connection.close()
