"""PostgreSQL and Valkey stopped by SIGSTOP, and a full disk."""

import os
import signal
import subprocess
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from benchmarks.harness import Server, wait_until_settled
from benchmarks.load.stalls.stage import Skipped, Stage, staged, until

POSTMASTER, BACKENDS, VALKEY = "/postgres -D", "postgres: ", "valkey-server"
_ROUND = {"messages": [{"role": "user", "content": "The kiln is fired on Fridays."}]}
_TOOLS = {"jsonrpc": "2.0", "id": 1, "method": "tools/list"}


@contextmanager
def stopped(server: Server, *signs: str) -> Iterator[None]:
    """Stops those of the server's own processes whose command lines hold one of the signs."""
    pids = []
    try:
        for sign in signs:
            for pid in [pid for pid, command in server.processes().items() if sign in command]:
                with suppress(ProcessLookupError):
                    os.kill(pid, signal.SIGSTOP)
                    pids.append(pid)
        yield
    finally:
        for pid in pids:
            with suppress(ProcessLookupError):
                os.kill(pid, signal.SIGCONT)


def stopped_stores() -> list[str]:
    with staged() as stage:
        user, url = stage.users[0], stage.server.url
        with stopped(stage.server, POSTMASTER, BACKENDS), stage.watched("no PostgreSQL", statuses=(503,), health=503):
            stage.expect("a write", lambda: user.post("/rounds", json=_ROUND), statuses=(503,))
            stage.expect("MCP", lambda: user.post(f"{url}/mcp", json=_TOOLS), statuses=(503,))
            session = {"Cookie": f"sessionid={'a' * 32}"}
            stage.expect("the admin", lambda: user.get(f"{url}/admin/", headers=session), statuses=(503,))
            time.sleep(8)
        _expect_recovery(stage)
        with stopped(stage.server, POSTMASTER), stage.watched("no postmaster", statuses=(200, 503), health=503):
            time.sleep(8)
        _expect_recovery(stage)
        with stopped(stage.server, VALKEY), stage.watched("no Valkey"):
            for _ in range(16):
                stage.expect("a write", lambda: user.post("/notes", json={"body": "Glaze the bowls."}))
                time.sleep(0.5)
        _expect_recovery(stage)
        return stage.faults


def full_disk() -> list[str]:
    with _small_disk() as disk:
        (disk / "tmp").mkdir()
        with staged({"DAYBOOK_HOME": str(disk / "home"), "TMPDIR": str(disk / "tmp")}) as stage:
            user = stage.users[0]
            with _filled(disk), stage.watched("a full disk", health=503):
                stage.expect("session start", lambda: user.post("/sessions/start", json={}))
                stage.expect("context", lambda: user.post("/context", json={"query": "kiln"}))
                stage.expect("evidence", lambda: stage.bystander.post("/evidence", json={"question": "standup"}))
                stage.expect("a write", lambda: user.post("/rounds", json=_ROUND), statuses=(503,), saying="disk")
                file = {"file": ("a.md", b"Glaze the bowls.\n" * 1000)}
                stage.expect("an upload", lambda: user.post("/imports", files=file), statuses=(503,), saying="disk")
                checkpoint = "from django.db import connection; connection.cursor().execute('CHECKPOINT')"
                if stage.server.run("shell", "--no-imports", "--command", checkpoint, check=False).returncode:
                    stage.faults.append("crash: PostgreSQL can't take a checkpoint")
            _expect_recovery(stage)
            return stage.faults


def _expect_recovery(stage: Stage) -> None:
    if not until(lambda: stage.bystander.get(f"{stage.server.url}/healthz").is_success, seconds=10):
        stage.faults.append("recovery: /healthz is not 200 after 10 s")
    stage.expect("a write afterwards", lambda: stage.users[0].post("/notes", json={"body": "Wedge the clay."}))
    try:
        wait_until_settled(stage.users[0], timeout=90)
    except TimeoutError as error:
        stage.faults.append(f"recovery: {error}")


@contextmanager
def _small_disk() -> Iterator[Path]:
    with tempfile.TemporaryDirectory(prefix="daybook-disk-") as folder:
        if subprocess.run(["mount", "-t", "tmpfs", "-o", "size=256m", "tmpfs", folder], capture_output=True).returncode:
            raise Skipped("it mounts a small disk of its own, which needs root")
        try:
            yield Path(folder)
        finally:
            subprocess.run(["umount", "--lazy", folder], check=True)


@contextmanager
def _filled(disk: Path) -> Iterator[None]:
    with tempfile.TemporaryFile(dir=disk, buffering=0) as filler:
        with suppress(OSError):
            while True:
                filler.write(bytes(2**20))
        yield
