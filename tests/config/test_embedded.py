import os
import signal
import subprocess
import sys

import psycopg
import pytest
import redis
from django.conf import settings

from config.runtime import locks, stores
from config.runtime.embedded import EmbeddedStores
from config.runtime.errors import StartupError
from config.runtime.home import Home
from config.runtime.interpreter import child_environment
from tests.support.waiting import wait_until


def use(home, *names):
    return EmbeddedStores(home, cache_dir=settings.DAYBOOK_CACHE_DIR, names=names, durable=False)


def connect(home):
    return psycopg.connect(host=str(home.postgres_socket_dir), user="daybook", dbname="daybook", autocommit=True)


def test_postgres_in_an_awkward_private_home_survives_kill_9_and_a_restart(tmp_path):
    tmp_path.chmod(0o700)
    home = Home(tmp_path / ("a long, odd 名前?#%" * 8))
    with use(home, "postgres"):
        with connect(home) as connection:
            connection.execute("CREATE TABLE kept AS SELECT 7 AS number")
        pid_file = home.postgres / "postmaster.pid"
        killed = pid_file.read_text().split()[0]
        os.kill(int(killed), signal.SIGKILL)
        wait_until(lambda: stores.is_ready("postgres", home) and pid_file.read_text().split()[0] != killed)
    assert not locks.is_held(home.lock("postgres"))
    assert not home.short_path.is_symlink()
    with use(home, "postgres"), connect(home) as connection:
        assert connection.execute("SELECT number FROM kept").fetchone() == (7,)
    assert home.postgres.stat().st_uid != 0


def test_a_store_outlives_the_user_who_started_it_and_stops_after_the_last(tmp_path):
    home = Home(tmp_path)
    first = use(home, "valkey").__enter__()
    with use(home, "valkey"), redis.Redis(unix_socket_path=str(home.valkey_socket)) as client:
        client.set("still", "here")
        first.__exit__()
        assert client.get("still") == b"here"
    assert not locks.is_held(home.lock("valkey"))


def test_a_store_stops_when_its_only_user_is_killed(tmp_path):
    script = (
        "import os, pathlib, sys; from config.runtime.embedded import *; home, cache = map(pathlib.Path, sys.argv[1:]);"
        "held = EmbeddedStores(Home(home), cache_dir=cache, names=['valkey']).__enter__(); os.kill(os.getpid(), 9)"
    )
    done = subprocess.run([sys.executable, "-c", script, tmp_path, settings.DAYBOOK_CACHE_DIR], env=child_environment())
    assert done.returncode == -signal.SIGKILL
    home = Home(tmp_path)
    wait_until(lambda: not locks.is_held(home.lock("valkey")) and not locks.is_held(home.lock("valkey.keeper")))
    home.unlink_short_path()


@pytest.mark.parametrize(
    ("version", "message"),
    [("17", "was made by PostgreSQL 17"), (stores.POSTGRES_MAJOR, "did not start; see .*postgres.log")],
)
def test_a_data_directory_that_cannot_open_is_refused_and_kept(tmp_path, version, message):
    home = Home(tmp_path)
    home.postgres.mkdir()
    (home.postgres / "PG_VERSION").write_text(f"{version}\n")
    with pytest.raises(StartupError, match=message), use(home, "postgres"):
        pass
    assert (home.postgres / "PG_VERSION").exists()


def test_each_home_has_its_own_lasting_private_secret_key(tmp_path):
    one, other = Home(tmp_path / "one"), Home(tmp_path / "other")
    assert one.secret_key() == one.secret_key() != other.secret_key()
    assert (one.path / "secret_key").stat().st_mode & 0o077 == 0


def test_an_unwritable_home_is_named(tmp_path):
    (tmp_path / "file").touch()
    with pytest.raises(StartupError, match=r"can't write to .*file \(Not a directory\); set DAYBOOK_HOME"):
        Home(tmp_path / "file").secret_key()
