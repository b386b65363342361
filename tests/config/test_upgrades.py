"""One installation at DATABASE_URL, taken in order through restores and upgrades."""

import json
import os
import subprocess
import time
from contextlib import closing
from urllib.parse import quote
from zipfile import ZipFile

import psycopg
import pytest

from benchmarks.harness import DAYBOOK, Server
from config.runtime.home import Home
from tests.support.waiting import wait_until

SESSIONS = "sessions.0001_initial"


@pytest.fixture(scope="module")
def url(embedded_stores):
    address = f"postgres://daybook@{quote(str(embedded_stores.home.postgres_socket_dir), safe='')}"
    with psycopg.connect(f"{address}/postgres", autocommit=True) as cluster:
        cluster.execute("CREATE DATABASE upgraded")
        yield f"{address}/upgraded"
        cluster.execute("DROP DATABASE upgraded WITH (FORCE)")


@pytest.fixture(scope="module")
def site(url, tmp_path_factory):
    with closing(Server(tmp_path_factory.mktemp("site"), env={"DATABASE_URL": url})) as server:
        yield server


@pytest.fixture
def sql(url):
    with psycopg.connect(url, autocommit=True) as connection:
        yield connection.execute


@pytest.fixture
def older(sql, site):
    """Leaves one migration to apply, and returns a function that says whether it still is."""
    sql("DROP TABLE IF EXISTS django_session; DELETE FROM django_migrations WHERE app = 'sessions'")
    for file in backups(site):
        file.unlink()
    return lambda: sql("SELECT to_regclass('django_session')").fetchone() == (None,)


def backups(site):
    return sorted(site.home.glob("backups/*.zip"))


def usernames(url):
    with psycopg.connect(url) as connection:
        return {name for (name,) in connection.execute("SELECT username FROM memory_user")}


def test_an_empty_database_is_set_up_by_any_command_with_no_backup(site):
    assert (
        site.run("shell", "-v0", "-c", "from memory.identity.models import User; print(User.objects.count())").stdout
        == "0\n"
    )
    assert backups(site) == []


def test_restore_needs_yes_once_there_is_more_than_the_first_admin(site, url, tmp_path):
    site.start()
    site.stop()
    site.run("backup", file := tmp_path / "backup.zip")
    site.run("restore", file)

    site.run("user", "add", "mei", "--tenant=default", "--password-stdin", stdin="a long password")
    refused = site.run("restore", file, stdin="y\n", check=False)
    assert refused.returncode == 1 and "add --yes" in refused.stderr
    assert usernames(url) == {"admin", "mei"}


def test_other_commands_leave_an_older_database_alone(site, older):
    refused = site.run("user", "password", "admin", "--password-stdin", stdin="a long password", check=False)
    assert refused.returncode == 1 and "`daybook serve` or `daybook migrate`" in refused.stderr
    assert older()


def test_a_failed_backup_stops_the_upgrade_until_it_is_waived(site, older):
    (site.home / "backups").touch()
    refused = site.run("migrate", check=False)
    assert refused.returncode == 1 and "the backup failed" in refused.stderr
    assert older()
    site.run("migrate", "--no-backup")
    assert not older()
    (site.home / "backups").unlink()


def test_roles_that_start_at_once_make_one_backup_of_the_database_as_it_was(site, older, tmp_path):
    with (log := tmp_path / "log").open("w") as output:
        command = [*DAYBOOK, "serve", "--only", "beat"]
        roles = [subprocess.Popen(command, env=site.env, stdout=output, stderr=output) for _ in range(2)]
    try:
        wait_until(lambda: log.read_text().count("Daybook is running") == 2, timeout=300)
    finally:
        for role in roles:
            role.terminate()
            role.wait()
    (file,) = backups(site)
    assert log.read_text().count(str(file)) == 1
    with ZipFile(file) as archive:
        assert SESSIONS not in json.loads(archive.read("daybook-backup.json"))["migrations"]
    assert not older()


def test_a_newer_database_is_refused_and_can_be_restored_over(site, url):
    with psycopg.connect(url) as connection:
        connection.execute("INSERT INTO django_migrations (app, name, applied) VALUES ('memory', '9999_next', now())")
    for command in (["serve", "--only", "beat"], ["migrate"], ["reindex"]):
        refused = subprocess.run([*DAYBOOK, *command], env=site.env, capture_output=True, text=True, timeout=300)
        assert refused.returncode == 1 and "from a newer Daybook" in refused.stderr
    site.run("restore", *backups(site), "--yes")
    site.run("user", "password", "mei", "--password-stdin", stdin="a long password")


def test_only_an_upgrade_s_backups_go_after_a_week(tmp_path):
    home = Home(tmp_path)
    old, recent, own = home.upgrade_backup("old"), home.upgrade_backup("recent"), tmp_path / "backups" / "mine.zip"
    own.parent.mkdir()
    for file, days in ((old, 8), (recent, 6), (own, 8)):
        file.touch()
        os.utime(file, (time.time() - days * 24 * 3600,) * 2)
    home.delete_old_backups()
    assert set(own.parent.iterdir()) == {recent, own}
