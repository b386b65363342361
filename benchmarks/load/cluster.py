"""Two web processes and two workers on one PostgreSQL and one Valkey, and the means to measure and kill them."""

import json
import os
import re
import signal
import tempfile
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from benchmarks.harness import Server

ENVIRONMENT = {"DAYBOOK_LOG_FORMAT": "json", "DAYBOOK_LOG_LEVEL": "info", "DAYBOOK_REFLECT_QUIET_SECONDS": "5"}
# What each role's command line holds. The first match counts.
ROLES = {
    "web": "config.runtime.roles web",
    "worker": "config.runtime.roles worker",
    "valkey": "valkey-server",
    "postgres": "/postgres -D",
    "postgres backends": "postgres: ",
    "others": "",
}


@dataclass(frozen=True)
class Cluster:
    folder: Path
    servers: Sequence[Server]

    @property
    def urls(self) -> list[str]:
        return [server.url for server in self.servers]

    def shell(self, code: str) -> Any:
        """Runs code that prints JSON in `daybook shell`."""
        return json.loads(self.servers[0].run("shell", "--no-imports", "--command", code).stdout)

    def roles(self) -> dict[int, str]:
        """The role of each process that descends from our own servers."""
        return {
            pid: next(role for role, sign in ROLES.items() if sign in command)
            for server in self.servers
            for pid, command in server.processes().items()
        }

    def kill(self, role: str, *, turn: int) -> bool:
        """Successive turns go round the role's processes. False if none is up."""
        if pids := sorted(pid for pid, found in self.roles().items() if found == role):
            with suppress(ProcessLookupError):
                os.kill(pids[turn % len(pids)], signal.SIGKILL)
                return True
        return False

    def megabytes(self) -> Counter[str]:
        """Private memory by role. Mapped files and PostgreSQL's shared buffers, whose size is fixed, are left out."""
        total: Counter[str] = Counter()
        for role, text in self._read("smaps_rollup"):
            if found := re.search(r"^Pss_Anon: +(\d+) kB", text, re.MULTILINE):
                total[role] += round(int(found[1]) / 1024)
        return total

    def cpu_milliseconds(self) -> Counter[str]:
        """By role, with that of children that have ended."""
        total: Counter[str] = Counter()
        for role, text in self._read("stat"):
            ticks = sum(map(int, text.rpartition(")")[2].split()[11:15]))
            total[role.split()[0]] += ticks * 1000 // os.sysconf("SC_CLK_TCK")
        return total

    def logs(self) -> str:
        files = [*(server.log for server in self.servers), *self.servers[0].home.glob("logs/*.log")]
        return "\n".join(file.read_text(errors="replace") for file in files)

    def _read(self, name: str) -> Iterator[tuple[str, str]]:
        for pid, role in self.roles().items():
            with suppress(FileNotFoundError, ProcessLookupError):
                yield role, Path(f"/proc/{pid}/{name}").read_text()


@contextmanager
def cluster(*, port: int | None = None, backup: Path | None = None, logs: Path | None = None) -> Iterator[Cluster]:
    """On a new home, or one restored from `backup`. The stores are embedded, and so sync every commit to disk."""
    with tempfile.TemporaryDirectory(prefix="daybook-") as folder, ExitStack() as stack:
        first, second = (Server(Path(folder), env=ENVIRONMENT, port=port and port + step) for step in (0, 1))
        running = Cluster(Path(folder), (first, second))
        if logs:
            stack.callback(lambda: logs.write_text(running.logs()))
        stack.callback(first.close)
        stack.callback(second.close)
        if backup:
            first.run("restore", backup)
        first.start()
        second.start("--only", "web", "--only", "worker")
        yield running
