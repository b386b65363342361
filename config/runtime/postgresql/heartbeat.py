"""This module tells a database that hangs from a statement that is slow, which a timeout can't.

Whoever has waited a moment has the server called on a new connection. A slow statement goes on for as long as the
server takes such calls or answers other statements. Only the web server watches: a job or a command just waits.
"""

import threading
import time
from typing import Any

import psycopg
from django.db import connection

# A wait this long is a reason to call, and an answer is believed for this long.
SUSPECT_SECONDS, BELIEVED_SECONDS = 0.3, 1
SILENT_SECONDS = 1.2
# A transaction, or a statement that is known to be slow, waits this long, since it has work to lose.
PATIENT_SECONDS = 5
TICK_SECONDS = 0.02


class Silent(psycopg.OperationalError):
    pass


class _Call:
    """A call rings until the server takes it or refuses it. Either shows that the server doesn't hang."""

    def __init__(self, parameters: dict[str, Any]) -> None:
        self.started_at = time.monotonic()
        self.rung_seconds = 0.0
        self.ended = threading.Event()
        threading.Thread(target=self._ring, args=(parameters,), name="heartbeat", daemon=True).start()
        threading.Thread(target=self._count, name="heartbeat", daemon=True).start()

    def _count(self) -> None:
        """Counts this thread's ticks, not the clock, so a process too busy to hear an answer counts more slowly too."""
        while not self.ended.wait(TICK_SECONDS):
            self.rung_seconds += TICK_SECONDS

    def _ring(self, parameters: dict[str, Any]) -> None:
        try:
            if isinstance(_connect(parameters), psycopg.errors.ConnectionTimeout):
                # From here a refusal proves nothing: the system refuses too, once the server's backlog is full.
                while _connect(parameters):
                    time.sleep(0.1)
        finally:
            self.ended.set()


def _connect(parameters: dict[str, Any]) -> psycopg.OperationalError | None:
    try:
        psycopg.connect(**parameters).close()
    except psycopg.OperationalError as error:
        return error
    return None


_lock = threading.Lock()
_is_watching = False
_latest: _Call | None = None
_answered_at = 0.0


def watch() -> None:
    global _is_watching
    _is_watching = True


def note_answer() -> None:
    global _answered_at
    _answered_at = time.monotonic()


def suspect(since: float, *, patience: float = SILENT_SECONDS) -> None:
    """Checks on the server. Whoever has been waiting for it `since` then calls this again and again."""
    if _is_watching:
        _call(max(since, time.monotonic() - BELIEVED_SECONDS))
        refuse_if_silent(patience=patience)


def refuse_if_silent(*, patience: float = SILENT_SECONDS) -> None:
    """Goes by the latest call, and makes no new one. The short wait lets a server that has just resumed be heard."""
    call = _latest
    if call and min(call.rung_seconds, time.monotonic() - _answered_at) > patience and not call.ended.wait(0.1):
        raise Silent("The server takes no connections and answers no statements.")


def require_new_connections() -> None:
    """The pool's connections may work on while the server takes no more."""
    if _is_watching:
        call = _call(time.monotonic())
        while not call.ended.wait(0.1):
            if call.rung_seconds > SILENT_SECONDS:
                raise Silent("The server takes no connections.")


def _call(since: float) -> _Call:
    """Returns the call that still rings, or one that was made since then."""
    global _latest
    with _lock:
        if not _latest or (_latest.ended.is_set() and _latest.started_at < since):
            _latest = _Call(connection.get_connection_params())
        return _latest
