"""One real server, taken in order through its first start, crashes, a backup and a restore."""

import json
import os
import re
import signal
import subprocess
from contextlib import suppress

import httpx
import pytest

from tests.support.waiting import wait_until


@pytest.fixture(scope="module")
def admin(server):
    return server.login("admin", re.search(r"Password: +(\S+)", server.log.read_text())[1])


def space_names(client):
    return {space["name"] for space in client.get("/spaces").raise_for_status().json()["results"]}


def living(pids):
    table = subprocess.run(["ps", "-o", "stat=", "-p", ",".join(map(str, pids))], capture_output=True, text=True)
    return [state for state in table.stdout.split() if not state.startswith("Z")]


def test_the_first_start_prints_a_request_that_works(server):
    url, token = re.search(r'curl (\S+) -H "Authorization: Bearer (\S+)"', server.log.read_text()).groups()
    assert server.client(token).get(url).json()["username"] == "admin"


def test_the_admin_is_styled(server):
    browser = server.client()
    sheets = re.findall(r'href="(/static/[^"]+\.css)"', browser.get(f"{server.url}/admin/login/").text)
    assert sheets
    assert all(browser.get(server.url + sheet).status_code == 200 for sheet in sheets)


def test_a_chunked_body_is_read(admin):
    body = json.dumps({"name": "Chunked"}).encode()
    reply = admin.post("/spaces", content=iter([body[:5], body[5:]]), headers={"Content-Type": "application/json"})
    assert reply.json()["name"] == "Chunked"


def test_a_second_server_on_the_home_is_refused(server):
    done = server.run("serve", check=False)
    assert done.returncode == 1
    assert done.stderr == f"Daybook is already running on {server.home.resolve()}; stop it, or set DAYBOOK_HOME.\n"


def test_a_dead_web_server_is_restarted(server):
    os.kill(min(pid for pid, command in server.processes().items() if "roles web" in command), signal.SIGKILL)
    wait_until(lambda: "The web process ended" in server.log.read_text())

    def answers():
        with suppress(httpx.TransportError):
            return httpx.get(f"{server.url}/healthz", trust_env=False, timeout=60).is_success

    wait_until(answers)


def test_a_write_survives_kill_9_and_nothing_is_left_running(server, admin):
    family = server.processes()
    assert admin.post("/spaces", json={"name": "Just in time"}).status_code == 201
    server.process.kill()
    wait_until(lambda: not living(family))
    server.start("--only", "web")
    assert "Just in time" in space_names(admin)
    assert server.log.read_text().count("Password:") == 1


def test_a_backup_of_the_live_server_replaces_later_changes(server, admin, tmp_path):
    file = tmp_path / "backup.zip"
    before = space_names(admin)
    server.run("backup", file)
    assert file.stat().st_mode & 0o077 == 0
    admin.post("/spaces", json={"name": "Later"}).raise_for_status()

    family = server.processes()
    server.stop()
    assert server.process.returncode == 0
    assert not living(family)

    (server.home / "secret_key").unlink()
    server.run("restore", file, "--yes")
    server.env |= {"DAYBOOK_METRICS_TOKEN": "secret", "DAYBOOK_WEB_PROCESSES": "2"}  # For the next test.
    server.start("--only", "web")
    assert space_names(admin) == before  # The old login works, so the signing key came back too.


def test_a_scrape_counts_the_requests_of_every_web_process(server):
    for _ in range(20):
        server.client().get("/me")  # Each on a connection of its own, which either process may take.
    scraped = server.client("secret").get(f"{server.url}/metrics").text
    assert 'daybook_request_seconds_count{method="GET",route="/api/v1/me",status="401"} 20.0' in scraped
