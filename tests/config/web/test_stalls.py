"""One real server. Something is held still, and another tenant's call must finish meanwhile."""

import io
import json
import secrets
import time
import zipfile
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager

import psycopg
import pytest

from benchmarks.load.stalls.clients import stalled, unfinished_requests, unread_export
from benchmarks.load.stalls.stores import BACKENDS, POSTMASTER, VALKEY, stopped
from config.runtime.home import Home
from tests.support.forms import open_form
from tests.support.waiting import wait_until

PASSWORD = "correct horse battery"
WAITING_FOR_LOCKS = "SELECT FROM pg_stat_activity WHERE wait_event_type = 'Lock'"


@pytest.fixture(scope="module")
def staller(server):
    server.add_user("staller", password=PASSWORD)
    return server.login("staller", PASSWORD)


@pytest.fixture(scope="module")
def token(staller):
    return staller.headers["Authorization"].split()[1]


@pytest.fixture(scope="module")
def bystander(server):
    client = server.add_user("bystander", tenant="elsewhere")
    client.timeout = 20
    return client


def health(server, client):
    return client.get(f"{server.url}/healthz").status_code


def connect(server):
    socket_dir = Home(server.home).postgres_socket_dir
    return psycopg.connect(host=str(socket_dir), user="daybook", dbname="daybook", autocommit=True)


@contextmanager
def locked_note(server, client):
    note = client.post("/notes", json={"body": "Locked."}).json()["id"]
    with connect(server) as holder, holder.transaction():
        holder.execute("SELECT FROM memory_note WHERE id = %s FOR UPDATE", [note])
        yield lambda: client.post(f"/notes/{note}/edit", json={"op": "append", "text": "More."})


@pytest.mark.parametrize("kind", unfinished_requests(""))
def test_clients_that_stop_sending_hold_up_nobody(server, token, staller, bystander, kind):
    with stalled(server.port, unfinished_requests(token)[kind], count=200):
        assert (health(server, bystander), bystander.get("/me").status_code) == (200, 200)
        assert staller.post("/notes", json={"body": "Nor their own user."}).status_code == 201


def test_readers_that_stop_hold_no_place_and_no_snapshot(server, token, staller, bystander):
    note = staller.post("/notes", json={"body": "Large."}).json()["id"]
    with connect(server) as direct:  # More than the sockets' buffers hold, with nothing to index.
        direct.execute("UPDATE memory_note SET body = %s WHERE id = %s", [secrets.token_urlsafe(3_000_000), note])
    with stalled(server.port, unread_export(token), count=8) as readers, connect(server) as direct:
        assert {reader.recv(12) for reader in readers} == {b"HTTP/1.1 200"}
        assert bystander.get("/me").status_code == 200
        wait_until(lambda: not direct.execute("SELECT FROM pg_stat_activity WHERE state ~ 'in transaction'").rowcount)
        assert zipfile.ZipFile(io.BytesIO(staller.get("/export").content)).testzip() is None


@pytest.mark.parametrize(
    ("path", "kind", "status"),
    [
        ("/admin/login/", "multipart/form-data; boundary=x", b"400"),
        ("/api/v1/imports", "multipart/form-data; boundary=x", b"401"),
        ("/api/v1/auth/token", "application/json", b"413"),
    ],
)
def test_a_strangers_large_body_is_refused_unread(server, path, kind, status):
    headers = f"Host: localhost\r\nCookie: csrftoken={'a' * 32}\r\nContent-Type: {kind}\r\nContent-Length: 9000000"
    with stalled(server.port, f"POST {path} HTTP/1.1\r\n{headers}\r\n\r\n", count=1) as [stranger]:
        assert stranger.recv(12).split()[1] == status


def test_large_bodies_are_taken_from_a_key_and_from_a_browser(server, staller):
    text = "word " * 50_000
    pieces = iter([b'{"body": ', json.dumps(text).encode(), b"}"])
    assert staller.post("/notes", content=pieces).json()["body"].split() == text.split()
    browser, admin = server.client(), f"{server.url}/admin"
    form = {"csrfmiddlewaretoken": browser.get(f"{admin}/login/").cookies["csrftoken"]}
    browser.post(f"{admin}/login/", data={"username": "staller", "password": PASSWORD, **form})
    form = {"csrfmiddlewaretoken": browser.cookies["csrftoken"], "space": staller.get("/me").json()["personal_space"]}
    form["ticket"] = open_form(browser, f"{admin}/memory/import/add/", "file").data["ticket"]
    assert browser.post(f"{admin}/memory/import/add/", data=form, files={"file": ("a.md", text)}).status_code == 302


def test_requests_that_wait_for_a_lock_hold_up_no_other_tenant_and_are_not_cut(server, staller, bystander):
    with ThreadPoolExecutor(40) as pool, locked_note(server, staller) as append, connect(server) as direct:
        waiting = [pool.submit(append) for _ in range(40)]
        wait_until(lambda: direct.execute(WAITING_FOR_LOCKS).rowcount >= 6)
        time.sleep(2)  # Past the point at which a silent server is given up.
        assert (health(server, bystander), bystander.get("/me").status_code) == (200, 200)
    assert {reply.result().status_code for reply in waiting} == {200}


def test_a_stopped_database_is_503_by_every_way_in_until_it_resumes(server, bystander):
    session = {"Cookie": f"sessionid={'a' * 32}"}
    with stopped(server, POSTMASTER, BACKENDS):
        assert bystander.get("/me").json()["code"] == "unavailable"
        assert health(server, bystander) == 503
        assert bystander.post(f"{server.url}/mcp", json={}).status_code == 503
        page = bystander.get(f"{server.url}/admin/", headers=session)
        assert (page.status_code, "<h1>The database is not answering" in page.text) == (503, True)
    wait_until(lambda: health(server, bystander) == 200)
    assert bystander.post("/notes", json={"body": "Back."}).status_code == 201


def test_a_stopped_postmaster_is_unhealthy(server, bystander):
    with stopped(server, POSTMASTER):
        assert health(server, bystander) == 503
    wait_until(lambda: health(server, bystander) == 200)


def test_writes_go_on_while_valkey_is_stopped(server, bystander):
    with stopped(server, VALKEY):
        assert {bystander.post("/notes", json={"body": "On."}).status_code for _ in range(30)} == {201}
