from collections.abc import Callable, Mapping
from concurrent.futures import ThreadPoolExecutor, wait
from typing import Any

from django.db import connection

# Fewer than the connections that the pool keeps beyond the web threads' own.
_helpers = ThreadPoolExecutor(max_workers=12, thread_name_prefix="context")


def gather(reads: Mapping[str, Callable[[], Any]], *, seconds: float | None) -> dict[str, Any]:
    """The results that are ready in time. A read that failed raises, so that an outage never looks like lateness.

    One that is late runs on unheard, which leaves a cold search index warm for the next turn.
    """
    if seconds is None:
        return {name: read() for name, read in reads.items()}
    futures = {name: _helpers.submit(_with_own_connection, read) for name, read in reads.items()}
    ready, late = wait(futures.values(), timeout=seconds)
    for future in late:
        future.cancel()
    return {name: future.result() for name, future in futures.items() if future in ready}


def _with_own_connection(read: Callable[[], Any]) -> Any:
    try:
        return read()
    finally:
        connection.close()
