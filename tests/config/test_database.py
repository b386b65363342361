from django.db import connection

from config.runtime import database
from tests.support.waiting import wait_until


def test_a_pool_full_of_dead_connections_recovers_at_the_first_query(transactional_db):
    connection.close()
    taken = [connection.pool.getconn() for _ in range(max(8, connection.pool.get_stats()["pool_available"]))]
    backends = [pooled.info.backend_pid for pooled in taken]
    for pooled in taken:
        connection.pool.putconn(pooled)
    with database.connect_directly() as direct:
        direct.execute("SELECT pg_terminate_backend(pid) FROM unnest(%s::int[]) pid", [backends])
        wait_until(lambda: not direct.execute("SELECT FROM pg_stat_activity WHERE pid = ANY(%s)", [backends]).rowcount)
    with connection.cursor() as cursor:
        cursor.execute("SELECT 1")
        assert cursor.fetchone() == (1,)
