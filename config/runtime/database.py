"""Gives a command its database: the one that is running, or one started for the command's duration."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import psycopg
from django.core.management import call_command
from django.db import connection
from django.db.migrations.executor import MigrationExecutor

from config.runtime.embedded import configured_stores
from config.runtime.errors import StartupError

_MIGRATION_LOCK = int.from_bytes(b"daybook")


@contextmanager
def running_stores() -> Iterator[None]:
    with configured_stores():
        try:
            yield
        finally:
            disconnect()


def disconnect() -> None:
    connection.close()
    connection.close_pool()  # type: ignore[attr-defined]


def connect_directly() -> psycopg.Connection[Any]:
    """A connection outside the pool, which would hide the cause of a failure behind a timeout."""
    try:
        return psycopg.connect(**connection.get_connection_params(), autocommit=True)
    except psycopg.OperationalError as error:
        cause = str(error).partition("\n")[0]
        raise StartupError(f"The database can't be reached ({cause}); check DATABASE_URL.") from error


def other_connections() -> int:
    """How many other processes of our database role are connected."""
    disconnect()
    others = """
        SELECT pid FROM pg_stat_activity WHERE datname = current_database() AND usename = current_user
        AND backend_type = 'client backend' AND pid <> pg_backend_pid()
    """
    with connect_directly() as direct:
        return direct.execute(others).rowcount


@contextmanager
def setup_lock() -> Iterator[None]:
    """Lets one process at a time, on any machine, change the schema."""
    with connect_directly() as holder:
        holder.execute("SELECT pg_advisory_lock(%s)", [_MIGRATION_LOCK])
        yield


def migrate() -> None:
    with setup_lock():
        executor = MigrationExecutor(connection)
        if executor.migration_plan(executor.loader.graph.leaf_nodes()):
            call_command("migrate", interactive=False, verbosity=0)
            disconnect()  # Connections made before an extension existed don't know its types.
