from collections.abc import Callable, Mapping
from concurrent.futures import ThreadPoolExecutor, wait
from functools import lru_cache
from typing import Any
from uuid import UUID

from django.db import connection

# Each tenant gets this many threads, so its slow reads delay no other's. The pool has more spare connections than this.
THREADS_PER_TENANT = 12


def gather(reads: Mapping[str, Callable[[], Any]], *, tenant_id: UUID, seconds: float | None) -> dict[str, Any]:
    """Returns the results that are ready in time. A failed read raises, so that an outage never looks like lateness.

    A late read runs on and its result is dropped, which warms a cold search index for the next turn.
    """
    if seconds is None:
        return {name: read() for name, read in reads.items()}
    futures = {name: _threads(tenant_id).submit(_with_own_connection, read) for name, read in reads.items()}
    ready, late = wait(futures.values(), timeout=seconds)
    for future in late:
        future.cancel()
    return {name: future.result() for name, future in futures.items() if future in ready}


@lru_cache(maxsize=64)
def _threads(tenant_id: UUID) -> ThreadPoolExecutor:
    return ThreadPoolExecutor(max_workers=THREADS_PER_TENANT, thread_name_prefix="context")


def _with_own_connection(read: Callable[[], Any]) -> Any:
    try:
        return read()
    finally:
        connection.close()
