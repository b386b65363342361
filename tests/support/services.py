"""A private PostgreSQL and Valkey, started when a test first needs them, and real Celery workers."""

from contextlib import ExitStack
from urllib.parse import quote

import pytest
import redis
from django.conf import settings
from django.db import connection

from config.runtime.embedded import EmbeddedStores
from config.runtime.home import Home
from config.runtime.supervisor import Child


@pytest.fixture(scope="session")
def embedded_stores():
    with EmbeddedStores(Home(settings.DAYBOOK_HOME), cache_dir=settings.DAYBOOK_CACHE_DIR, durable=False) as running:
        yield running


@pytest.fixture(scope="session")
def django_db_modify_db_settings(embedded_stores):
    """pytest-django asks for this just before it creates the test database. Each xdist process has its own server."""


@pytest.fixture
def valkey(embedded_stores):
    """A client of the test Valkey, emptied of earlier tests' queued tasks, cache entries and rate limits."""
    with redis.Redis.from_url(settings.DAYBOOK_VALKEY_URL) as client:
        client.flushall()
        yield client


@pytest.fixture(autouse=True)
def _empty_valkey_with_the_database(request):
    if request.node.get_closest_marker("django_db") or {"db", "transactional_db", "live_server"} & set(
        request.fixturenames
    ):
        request.getfixturevalue("valkey")


def database_url():
    """The test database, as DATABASE_URL for another process."""
    database = connection.settings_dict
    return f"postgres://{database['USER']}@{quote(database['HOST'], safe='')}/{database['NAME']}"


@pytest.fixture
def start_worker(transactional_db, valkey):
    """start_worker(beat=False, env={}) runs a real worker on the test database and returns its process.

    The worker reads its settings from the environment: it doesn't see the `settings` fixture, mocks or frozen time.
    """
    with ExitStack() as running:

        def launch(role, env):
            child = Child(
                role, env={"DJANGO_SETTINGS_MODULE": "config.settings", "DATABASE_URL": database_url(), **env}
            )
            child.start()
            running.callback(child.kill)
            return child.process

        def start(*, beat=False, env=None):
            if beat:
                launch("beat", env or {})
            return launch("worker", env or {})

        yield start


@pytest.fixture
def worker(start_worker):
    return start_worker()
