from collections.abc import Iterator, Mapping
from typing import Any

import psycopg
from django.db import connection


def fetch(query: str, values: Mapping[str, Any]) -> list[tuple[Any, ...]]:
    return [row for batch in fetch_batches(query, values) for row in batch]


def fetch_batches(query: str, values: Mapping[str, Any], size: int = 5000) -> Iterator[list[tuple[Any, ...]]]:
    """On Django's connection, but in the binary protocol: in text, vectors and terms take several times as long."""
    connection.ensure_connection()
    with connection.wrap_database_errors, psycopg.Cursor(connection.connection) as cursor:
        cursor.execute(query.encode(), values, binary=True)
        while batch := cursor.fetchmany(size):
            yield batch
