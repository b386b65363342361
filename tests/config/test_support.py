import socket

from django.db import connection


def test_the_database_has_pgvector_and_folds_unicode(db):
    with connection.cursor() as cursor:
        cursor.execute("CREATE EXTENSION IF NOT EXISTS vector")
        cursor.execute("SELECT '[3,4]'::vector <-> '[0,0]', lower('É'), to_tsvector('simple', 'École 東京。x')::text")
        assert cursor.fetchone() == (5, "é", "'x':3 'école':1 '東京':2")


def test_the_browser_reaches_the_live_server(browser_page):
    browser_page.goto("/admin/")
    assert "Daybook" in browser_page.title()


def test_connections_are_guarded():
    assert socket.socket.connect.__module__ == "pytest_socket"
