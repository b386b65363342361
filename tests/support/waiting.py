import time

from django.db import connection


def wait_until(condition, *, timeout=60):
    """Poll until `condition()` is truthy, and return that value."""
    deadline = time.monotonic() + timeout
    while not (value := condition()):
        assert time.monotonic() < deadline, f"Still waiting after {timeout} seconds."
        time.sleep(0.05)
    return value


def elsewhere(pool, call):
    """Runs `call` on a thread of the pool, and so on a connection of its own."""

    def run():
        try:
            return call()
        finally:
            connection.close()

    return pool.submit(run)


def is_anyone_waiting():
    """Tests run side by side, each on its own database."""
    with connection.cursor() as cursor:
        cursor.execute("SELECT pg_stat_clear_snapshot()")
        cursor.execute("SELECT FROM pg_stat_activity WHERE datname = current_database() AND wait_event_type = 'Lock'")
        return cursor.rowcount > 0
