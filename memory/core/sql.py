"""Runs plain SQL, for statements that the ORM can't write or that nearly every request runs.

They go over Django's connection, but prepared and in the binary protocol, which takes a fraction of the time.
"""

from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager, suppress
from typing import Any, TypeVar

import psycopg
from django.db import Error, connection
from django.db.models import Model
from psycopg.rows import RowFactory, tuple_row

M = TypeVar("M", bound=Model)


def execute(statement: str, values: Mapping[str, Any]) -> int:
    """Returns the number of rows that it changed."""
    with _cursor() as cursor:
        return cursor.execute(statement.encode(), values).rowcount


def execute_each(statement: str, rows: Iterable[Mapping[str, Any]]) -> None:
    with _cursor() as cursor:
        cursor.executemany(statement.encode(), rows)


def fetch(query: str, values: Mapping[str, Any], row_factory: RowFactory[Any] = tuple_row) -> list[Any]:
    with _cursor(row_factory) as cursor:
        return cursor.execute(query.encode(), values, binary=True).fetchall()


def fetch_batches(query: str, values: Mapping[str, Any], size: int = 5000) -> Iterator[list[tuple[Any, ...]]]:
    with _cursor() as cursor:
        cursor.execute(query.encode(), values, binary=True)
        while batch := cursor.fetchmany(size):
            yield batch


def columns(model: type[Model]) -> str:
    return ", ".join(f"{model._meta.db_table}.{field.column}" for field in model._meta.concrete_fields)


def next_instance(model: type[M], row: Iterator[Any]) -> M | None:
    """Reads the `columns` of one model off a row. It returns None where an outer join found nothing."""
    values = {field.attname: next(row) for field in model._meta.concrete_fields}
    return model.from_db(connection.alias, list(values), list(values.values())) if values["id"] else None


@contextmanager
def lease(name: str, *, wait: bool = False) -> Iterator[bool]:
    """Yields whether this process now holds the name alone.

    A lease is an advisory lock. It expires the moment that its holder dies, so killed work resumes with no wait.
    """
    take = "pg_advisory_lock" if wait else "pg_try_advisory_lock"
    held = fetch(f"SELECT {take}(hashtextextended(%(name)s, 0))", {"name": name})[0][0] is not False
    try:
        yield held
    finally:
        if held:
            # If the connection broke, the lock went with it.
            with suppress(Error):
                execute("SELECT pg_advisory_unlock(hashtextextended(%(name)s, 0))", {"name": name})


@contextmanager
def _cursor(row_factory: RowFactory[Any] = tuple_row) -> Iterator[psycopg.Cursor[Any]]:
    connection.ensure_connection()
    with connection.wrap_database_errors, psycopg.Cursor(connection.connection, row_factory=row_factory) as cursor:
        yield cursor
