import socket

from django.db import connection

from config.celery import app
from tests.support.waiting import wait_until


def test_the_database_has_pgvector_and_folds_unicode(db):
    with connection.cursor() as cursor:
        cursor.execute("CREATE EXTENSION IF NOT EXISTS vector")
        cursor.execute("SELECT '[3,4]'::vector <-> '[0,0]', lower('É'), to_tsvector('simple', 'École 東京。x')::text")
        assert cursor.fetchone() == (5, "é", "'x':3 'école':1 '東京':2")


def test_a_worker_takes_tasks_from_the_queue(worker, valkey):
    app.send_task("celery.accumulate", args=[1])
    wait_until(lambda: valkey.llen("celery") == 0)
    assert worker.poll() is None


def test_connections_are_guarded():
    assert socket.socket.connect.__module__ == "pytest_socket"
