import pytest
from django.db import connection

from config.runtime import database
from config.runtime.errors import StartupError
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


def test_a_database_in_another_encoding_is_refused(db, monkeypatch):
    with database.connect_directly() as direct:
        direct.execute("CREATE DATABASE latin ENCODING 'LATIN1' LOCALE 'C' LOCALE_PROVIDER libc TEMPLATE template0")
        monkeypatch.setitem(connection.settings_dict, "NAME", "latin")
        with pytest.raises(StartupError, match="encoding is LATIN1"):
            database.check_fit()
        direct.execute("DROP DATABASE latin")


def test_a_migration_that_the_role_may_not_run_is_explained(db, monkeypatch):
    def migrate_as_a_plain_role(*args, **options):
        with connection.cursor() as cursor:
            cursor.execute("CREATE ROLE plain; SET LOCAL ROLE plain; CREATE TABLE mine ()")

    monkeypatch.setattr(database, "needs_migrating", lambda: True)
    monkeypatch.setattr(database, "call_command", migrate_as_a_plain_role)
    with pytest.raises(StartupError, match=r"can't be migrated \(permission denied for schema public\)"):
        database.migrate()
