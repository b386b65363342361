from django.db import connection

from config.runtime import database
from tests.support.waiting import wait_until


def test_a_pool_full_of_dead_connections_recovers_at_the_first_query(transactional_db):
    connection.close()
    for pooled in [connection.pool.getconn() for _ in range(8)]:
        connection.pool.putconn(pooled)
    with database.connect_directly() as direct:
        ended = direct.execute(
            "SELECT pg_terminate_backend(pid) FROM pg_stat_activity"
            " WHERE datname = current_database() AND pid <> pg_backend_pid()"
        )
        assert ended.rowcount >= 8
        wait_until(
            lambda: direct.execute("SELECT FROM pg_stat_activity WHERE datname = current_database()").rowcount == 1
        )
    with connection.cursor() as cursor:
        cursor.execute("SELECT 1")
        assert cursor.fetchone() == (1,)
