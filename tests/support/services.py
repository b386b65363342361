"""A private PostgreSQL and Valkey, started when a test first needs them, and real Celery workers."""

import subprocess
from contextlib import ExitStack
from urllib.parse import quote

import pytest
import redis
from django.conf import settings
from django.db import connection

from config.runtime.embedded import EmbeddedStores
from config.runtime.home import Home
from config.runtime.interpreter import child_environment, python_module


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
            process = subprocess.Popen(
                [*python_module("config.runtime.roles"), role],
                stdin=subprocess.PIPE,
                env={**child_environment(), "DATABASE_URL": database_url(), **env},
                process_group=0,
            )
            running.enter_context(process)
            running.callback(process.kill)
            return process

        def start(*, beat=False, env=None):
            env = {"DJANGO_SETTINGS_MODULE": "config.settings", **(env or {})}
            if beat:
                launch("beat", env)
            return launch("worker", env)

        yield start


@pytest.fixture
def worker(start_worker):
    return start_worker()
