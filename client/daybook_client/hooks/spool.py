"""Turns on their way to a server. One SQLite file, since the hooks of many sessions run at once and may be killed."""

import json
import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any
from uuid import uuid4

from platformdirs import user_state_path

from daybook_client.files import APP_NAME

SCHEMA = """
PRAGMA secure_delete = ON;
CREATE TABLE IF NOT EXISTS sessions (
    url TEXT, id TEXT, state TEXT NOT NULL, seen_at TEXT NOT NULL DEFAULT CURRENT_TIMESTAMP, PRIMARY KEY (url, id)
);
CREATE TABLE IF NOT EXISTS requests (
    place INTEGER PRIMARY KEY, key TEXT NOT NULL, url TEXT NOT NULL,
    path TEXT NOT NULL, body TEXT NOT NULL, refusal TEXT
);
-- Version 0.1.0 kept the text of refused turns.
UPDATE requests SET body = '{}', refusal = 'invalid' WHERE refusal IS NOT NULL AND body != '{}';
"""


@dataclass(frozen=True)
class Request:
    key: str  # Its idempotency key.
    path: str
    body: dict[str, Any]


@dataclass(frozen=True)
class Spool:
    """One server's part of the file, within a transaction."""

    database: sqlite3.Connection
    url: str

    def session(self, session_id: str) -> dict[str, Any]:
        row = self._run("SELECT state FROM sessions WHERE url = :url AND id = :id", id=session_id).fetchone()
        return dict(json.loads(row[0])) if row else {}

    def save_session(self, session_id: str, state: dict[str, Any]) -> None:
        sql = "REPLACE INTO sessions (url, id, state) VALUES (:url, :id, :state)"
        self._run(sql, id=session_id, state=json.dumps(state))

    def forget_session(self, session_id: str) -> None:
        self._run("DELETE FROM sessions WHERE url = :url AND id = :id", id=session_id)

    def abandoned_sessions(self) -> list[str]:
        sql = "SELECT id FROM sessions WHERE url = :url AND seen_at < datetime('now', '-1 day') ORDER BY seen_at"
        return [session_id for (session_id,) in self._run(sql)]

    def add(self, path: str, body: dict[str, Any]) -> None:
        sql = "INSERT INTO requests (key, url, path, body) VALUES (:key, :url, :path, :body)"
        self._run(sql, key=uuid4().hex, path=path, body=json.dumps(body))

    def oldest(self) -> Request | None:
        sql = "SELECT key, path, body FROM requests WHERE url = :url AND refusal IS NULL ORDER BY place LIMIT 1"
        row = self._run(sql).fetchone()
        return Request(row[0], row[1], json.loads(row[2])) if row else None

    def remove(self, request: Request) -> None:
        self._run("DELETE FROM requests WHERE key = :key", key=request.key)

    def drop_refused(self, request: Request, reason: str) -> None:
        """The text goes, since no erasure on the server could reach it here. The reason stays, to be told."""
        sql = "UPDATE requests SET body = '{}', refusal = :reason WHERE key = :key"
        self._run(sql, key=request.key, reason=reason)

    def take_refusals(self) -> list[str]:
        refused = "FROM requests WHERE url = :url AND refusal IS NOT NULL"
        reasons = [reason for (reason,) in self._run(f"SELECT refusal {refused}")]
        self._run(f"DELETE {refused}")
        return reasons

    def _run(self, sql: str, **values: str) -> sqlite3.Cursor:
        return self.database.execute(sql, {"url": self.url, **values})


def path() -> Path:
    return user_state_path(APP_NAME) / "spool.sqlite3"


@contextmanager
def opened(url: str) -> Iterator[Spool]:
    path().parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    path().touch(mode=0o600)
    with closing(sqlite3.connect(path(), isolation_level=None)) as database, database:
        database.executescript(SCHEMA)
        database.execute("BEGIN IMMEDIATE")
        yield Spool(database, url)
