import select
import time
from typing import Any

from django.db.backends.postgresql import base
from psycopg_pool import PoolTimeout

from config.runtime.postgresql import heartbeat
from memory.core import disk

# A request waits this long for a free connection, so an outage gets a prompt 503.
LONGEST_WAIT_SECONDS = 5


class DatabaseWrapper(base.DatabaseWrapper):
    def get_new_connection(self, conn_params: dict[str, Any]) -> Any:
        """One dead connection means that the server restarted, so all are checked at once.

        CONN_HEALTH_CHECKS finds them one at a time with growing pauses, and times out while the server is well.
        """
        if not self.pool:
            return super().get_new_connection(conn_params)
        connection = self._wait_for_connection(conn_params)
        if _was_hung_up(connection):
            self.pool.putconn(connection)
            self.pool.check()
            return self._wait_for_connection(conn_params)
        return connection

    def init_connection_state(self) -> None:
        """Writing stops before the disk's last bytes, without which PostgreSQL couldn't even be read."""
        super().init_connection_state()
        if self.pool and (is_low := disk.is_low()) != self.connection.refuses_writes:
            self.connection.execute(f"SET default_transaction_read_only = {is_low}")
            self.connection.refuses_writes = is_low

    def check_taking_connections(self) -> None:
        with self.wrap_database_errors:
            heartbeat.require_new_connections()

    def _wait_for_connection(self, conn_params: dict[str, Any]) -> Any:
        """The pool's own timeout is short, so that a server that hangs is noticed meanwhile."""
        started = time.monotonic()
        heartbeat.refuse_if_silent()
        while True:
            try:
                return super().get_new_connection(conn_params)
            except PoolTimeout:
                if time.monotonic() - started > LONGEST_WAIT_SECONDS:
                    raise
                heartbeat.suspect(started)


def _was_hung_up(connection: Any) -> bool:
    """An idle connection has something to read only when the server ends it, which spares each request a ping."""
    socket = select.poll()
    socket.register(connection.fileno(), select.POLLIN)
    return bool(socket.poll(0))
