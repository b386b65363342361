from collections.abc import Iterator
from contextlib import contextmanager, suppress

from django.db import Error, connection


@contextmanager
def lease(name: str, *, wait: bool = False) -> Iterator[bool]:
    """Yields whether this process now holds the name alone.

    A lease is an advisory lock. It expires the moment that its holder dies, so killed work resumes with no wait.
    """
    with connection.cursor() as cursor:
        take = "pg_advisory_lock" if wait else "pg_try_advisory_lock"
        cursor.execute(f"SELECT {take}(hashtextextended(%s, 0))", [name])
        held = cursor.fetchone()[0] is not False
    try:
        yield held
    finally:
        if held:
            # If the connection broke, the lock went with it.
            with suppress(Error), connection.cursor() as cursor:
                cursor.execute("SELECT pg_advisory_unlock(hashtextextended(%s, 0))", [name])
