"""This module sets up, launches and probes the embedded PostgreSQL and Valkey."""

import ctypes
import os
import pwd
import shutil
import signal
import socket
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from config.runtime import locks
from config.runtime.errors import StartupError
from config.runtime.home import Home

# A data directory opens only under the major version that made it.
POSTGRES_MAJOR = 18
DATABASE_NAME = DATABASE_USER = "daybook"

POSTGRES_DEFAULTS = {
    "timezone": "UTC",
    "log_timezone": "UTC",
    # Compiling a query takes longer than running any of ours.
    "jit": "off",
    "io_method": "sync",
    "random_page_cost": "1.1",
    "log_checkpoints": "off",
}
# These are given at each start, so that older homes have them too.
POSTGRES_OPTIONS = {
    # A failed statement, its details and its error itself quote users' text. "log" ranks above "error".
    "log_min_messages": "log",
    "log_min_error_statement": "panic",
    "log_error_verbosity": "terse",
    # With any, each checkpoint writes a new file, and on a full disk the server stops.
    "max_active_replication_origins": "0",
}
_PR_SET_PDEATHSIG = 1


@dataclass(frozen=True)
class Store:
    name: str
    directory: Path
    command: tuple[str | Path, ...]
    stop_signal: signal.Signals
    stale_files: tuple[str, ...] = ()


def postgres(home: Home, programs: Path) -> Store:
    data = _seen_from_inside(home.postgres)
    options = (f"--{name}={value}" for name, value in POSTGRES_OPTIONS.items())
    return Store(
        name="postgres",
        directory=home.postgres,
        command=(programs / "postgres", "-D", data, "-k", ".", "-h", "", *options),
        stop_signal=signal.SIGINT,
        # After a crash these name a process id that something else may have by now.
        stale_files=("postmaster.pid", ".s.PGSQL.5432.lock"),
    )


def valkey(home: Home, programs: Path) -> Store:
    # Nothing is saved: the database is the record of pending work, and the broker only wakes workers.
    options = ("--port", "0", "--unixsocket", home.valkey_socket.name, "--save", "", "--loglevel", "warning")
    return Store(
        name="valkey",
        directory=home.valkey,
        command=(programs / "valkey-server", *options),
        stop_signal=signal.SIGTERM,
    )


def initialise_postgres(home: Home, programs: Path, *, durable: bool) -> None:
    """Create the cluster unless it exists. It is built aside, so an interrupted first start leaves no half of one."""
    version_file = home.postgres / "PG_VERSION"
    if version_file.exists():
        if (version := version_file.read_text().strip()) != str(POSTGRES_MAJOR):
            raise StartupError(f"{home.postgres} was made by PostgreSQL {version}, and Daybook runs {POSTGRES_MAJOR}.")
        return
    draft = home.postgres.with_suffix(".new")
    shutil.rmtree(draft, ignore_errors=True)
    data = _seen_from_inside(draft)
    options = POSTGRES_DEFAULTS if durable else {**POSTGRES_DEFAULTS, "fsync": "off"}
    initdb: list[str | Path] = [
        *(programs / "initdb", "-D", data, "--username", DATABASE_USER, "--auth-local=trust", "--auth-host=reject"),
        # The built-in locale sorts alike on every system, so indexes survive an upgrade of the C library.
        *("--encoding=UTF8", "--locale=C", "--locale-provider=builtin", "--builtin-locale=C.UTF-8"),
        # The text search parser still asks the C library which characters are letters.
        "--lc-ctype=C.UTF-8" if sys.platform == "linux" else "--lc-ctype=en_US.UTF-8",
        *(f"--set={name}={value}" for name, value in options.items()),
        *(() if durable else ("--no-sync",)),
    ]
    create_database: list[str | Path] = [
        programs / "postgres",
        "--single",
        "-D",
        data,
        "-c",
        "exit_on_error=on",
        "postgres",
    ]
    with home.log("postgres").open("ab") as log:
        for command, statement in ((initdb, ""), (create_database, f"CREATE DATABASE {DATABASE_NAME}\n")):
            done = subprocess.run(command, input=statement.encode(), stdout=log, stderr=log, **_confined_to(draft))
            if done.returncode:
                raise StartupError(f"The database could not be created; see {home.log('postgres')}.")
    draft.rename(home.postgres)


def launch(store: Store, home: Home) -> subprocess.Popen[bytes] | None:
    """Start the store, or return None while any process of its last run lives: they all inherit its lock."""
    lock = locks.try_acquire(home.lock(store.name))
    if lock is None:
        return None
    with lock, home.log(store.name).open("ab") as log:
        for name in store.stale_files:
            (store.directory / name).unlink(missing_ok=True)
        return subprocess.Popen(
            store.command,
            stdin=subprocess.DEVNULL,
            stdout=log,
            stderr=log,
            pass_fds=[lock.fileno()],
            preexec_fn=lambda: _signal_when_orphaned(store.stop_signal),
            **_confined_to(store.directory),
        )


def is_ready(name: str, home: Home) -> bool:
    path = home.postgres_socket_dir / ".s.PGSQL.5432" if name == "postgres" else home.valkey_socket
    try:
        with socket.socket(socket.AF_UNIX) as probe:
            probe.connect(str(path))
        # PostgreSQL listens while it still recovers; the last line of this file is what pg_ctl waits on.
        return name != "postgres" or (home.postgres / "postmaster.pid").read_bytes().split()[-1:] == [b"ready"]
    except OSError:
        return False


def _confined_to(directory: Path) -> dict[str, Any]:
    """Returns Popen arguments that run a program in a private directory, and not as root, which PostgreSQL refuses."""
    directory.mkdir(exist_ok=True)
    directory.chmod(0o700)
    arguments: dict[str, Any] = {"cwd": directory, "env": {"PATH": os.defpath, "LC_ALL": "C"}}
    if os.geteuid() != 0:
        return arguments
    if directory.stat().st_uid == 0:
        nobody = pwd.getpwnam("nobody")
        for path in (*directory.rglob("*"), directory):
            os.lchown(path, nobody.pw_uid, nobody.pw_gid)
    owner = directory.stat()
    return {**arguments, "user": owner.st_uid, "group": owner.st_gid, "extra_groups": []}


def _seen_from_inside(directory: Path) -> Path:
    """Under root, the store's account may be barred from the directories above its own. This path skips them."""
    return Path("/proc/self/cwd") if os.geteuid() == 0 and sys.platform == "linux" else directory


def _signal_when_orphaned(stop_signal: signal.Signals) -> None:
    if sys.platform == "linux":
        ctypes.CDLL(None).prctl(_PR_SET_PDEATHSIG, int(stop_signal))
