"""The pool's connections stop waiting for a server that hangs."""

import time
from typing import Any, TypeVar

import psycopg
from psycopg.abc import PQGen
from psycopg.pq import TransactionStatus

from config.runtime.postgresql import heartbeat

T = TypeVar("T")


class WatchedConnection(psycopg.Connection[Any]):
    refuses_writes = False

    def wait(self, gen: PQGen[T], *args: Any, **options: Any) -> T:
        try:
            return super().wait(self._watched(gen), *args, **options)
        except heartbeat.Silent:
            self.pgconn.finish()  # Its answer may still come, and must not be taken for the next one's.
            raise

    def _watched(self, exchange: PQGen[T]) -> PQGen[T]:
        """psycopg resumes an exchange ten times a second, with 0 if its socket has nothing."""
        started, is_in_transaction = time.monotonic(), self.pgconn.transaction_status == TransactionStatus.INTRANS
        try:
            wanted = next(exchange)
            while True:
                ready = yield wanted
                if ready:
                    heartbeat.note_answer()
                elif (waited := time.monotonic() - started) > heartbeat.SUSPECT_SECONDS:
                    # A server that hung from the start is found out sooner than this.
                    has_work_to_lose = is_in_transaction or waited > 2 * heartbeat.SILENT_SECONDS
                    heartbeat.suspect(
                        started, patience=heartbeat.PATIENT_SECONDS if has_work_to_lose else heartbeat.SILENT_SECONDS
                    )
                wanted = exchange.send(ready)
        except StopIteration as end:
            result: T = end.value
            return result
