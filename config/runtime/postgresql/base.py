import select
from typing import Any

from django.db.backends.postgresql import base


class DatabaseWrapper(base.DatabaseWrapper):
    def get_new_connection(self, conn_params: dict[str, Any]) -> Any:
        """One dead connection means that the server restarted, so all are checked at once.

        CONN_HEALTH_CHECKS finds them one at a time with growing pauses, and times out while the server is well.
        """
        connection = super().get_new_connection(conn_params)
        if self.pool and _was_hung_up(connection):
            self.pool.putconn(connection)
            self.pool.check()
            return super().get_new_connection(conn_params)
        return connection


def _was_hung_up(connection: Any) -> bool:
    """An idle connection has something to read only when the server ends it, which spares each request a ping."""
    socket = select.poll()
    socket.register(connection.fileno(), select.POLLIN)
    return bool(socket.poll(0))
