"""This module gives a command its database: the one that is running, or one started for the command's duration."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import psycopg
from django.core.management import call_command
from django.db import ProgrammingError, connection
from django.db.migrations.exceptions import MigrationSchemaMissing
from django.db.migrations.executor import MigrationExecutor
from django.db.migrations.loader import MigrationLoader
from django.db.migrations.recorder import MigrationRecorder

from config.runtime.embedded import configured_stores
from config.runtime.errors import StartupError, first_line

_MIGRATION_LOCK = int.from_bytes(b"daybook")


@contextmanager
def running_stores() -> Iterator[None]:
    with configured_stores():
        check_fit()
        try:
            yield
        finally:
            disconnect()


def disconnect() -> None:
    connection.close()
    connection.close_pool()  # type: ignore[attr-defined]


def connect_directly() -> psycopg.Connection[Any]:
    """Connects outside the pool, which would hide the cause of a failure behind a timeout."""
    try:
        return psycopg.connect(**connection.get_connection_params(), autocommit=True)
    except psycopg.OperationalError as error:
        raise StartupError(f"The database can't be reached ({first_line(error)}); check DATABASE_URL.") from error


def check_fit() -> None:
    with connect_directly() as direct:
        if (encoding := direct.info.parameter_status("server_encoding")) != "UTF8":
            raise StartupError(f"The database's encoding is {encoding}; create it anew with ENCODING 'UTF8'.")
        if not direct.execute("SELECT FROM pg_available_extensions WHERE name = 'vector'").rowcount:
            raise StartupError("The database server lacks pgvector; install version 0.8 or later.")


def other_connections() -> int:
    """Counts the other connections of our database role."""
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


def applied_migrations() -> set[str]:
    return set(map(".".join, MigrationRecorder(connection).applied_migrations()))


def known_migrations() -> set[str]:
    found = MigrationLoader(None).disk_migrations
    replaced = (name for migration in found.values() for name in migration.replaces)
    return set(map(".".join, (*found, *replaced)))


def needs_migrating() -> bool:
    executor = MigrationExecutor(connection)
    return bool(executor.migration_plan(executor.loader.graph.leaf_nodes()))


def refuse_newer() -> None:
    if unknown := applied_migrations() - known_migrations():
        raise StartupError(
            f"This database is from a newer Daybook (it has the migration {max(unknown)}), and nothing was changed. "
            "Install that version, or go back with `daybook restore` and the backup made before the upgrade."
        )


def migrate() -> None:
    """The caller holds `setup_lock`, and has a backup if there is anything to lose."""
    if not needs_migrating():
        return
    try:
        call_command("migrate", interactive=False, verbosity=0)
    except (MigrationSchemaMissing, ProgrammingError) as error:
        raise StartupError(
            f"The database can't be migrated ({first_line(error)}). "
            "Daybook's role must own it, and an administrator may have to run `CREATE EXTENSION vector` in it."
        ) from error
    disconnect()  # Connections made before an extension existed don't know its types.
