"""A real `daybook serve` to measure, or to test against.

with serve() as server:
    alice = server.add_user("alice")
    alice.post("/notes", json={"body": "Standup is at ten."})
    wait_until_settled(alice)
    print(time_requests(alice, [partial(alice.post, "/search", json={"query": "standup"})] * 100))
"""

import os
import secrets
import socket
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

import httpx

DAYBOOK = (sys.executable, str(Path(__file__).resolve().parents[1] / "manage.py"))
START_TIMEOUT_SECONDS = 600


class Server:
    """One home and one port. `start` may be called again after `stop`, or after the process was killed."""

    def __init__(self, folder: Path, *, env: Mapping[str, str], port: int | None = None) -> None:
        self.port = port or free_port()
        self.url = f"http://127.0.0.1:{self.port}"
        self.log = folder / f"serve-{self.port}.log"
        # Never the caller's own database, and no rate limit to measure by mistake.
        own = {
            "DATABASE_URL": "",
            "CELERY_BROKER_URL": "",
            "DAYBOOK_VALKEY_URL": "",
            "DAYBOOK_RATE_LIMIT": "1000000/min",
        }
        own |= {"DAYBOOK_HOME": str(folder / "home"), "DJANGO_SETTINGS_MODULE": "config.settings"}
        self.env = {**os.environ, **own, **env}
        self.home = Path(self.env["DAYBOOK_HOME"])
        self._running = ExitStack()
        self._clients = ExitStack()

    def start(self, *arguments: str) -> None:
        """Returns once /healthz is 200."""
        with self.log.open("a") as log:
            command = [*DAYBOOK, "serve", "--port", str(self.port), *arguments]
            self.process = subprocess.Popen(command, env=self.env, stdout=log, stderr=log)
        self._running.enter_context(self.process)
        self._running.callback(self.process.terminate)
        deadline = time.monotonic() + START_TIMEOUT_SECONDS
        with httpx.Client(trust_env=False) as probe:
            while self.process.poll() is None and time.monotonic() < deadline:
                with suppress(httpx.TransportError):
                    if probe.get(f"{self.url}/healthz").is_success:
                        return
                time.sleep(0.2)
        raise RuntimeError(f"The server did not start:\n{self.log.read_text()}")

    def stop(self) -> None:
        self._running.close()

    def close(self) -> None:
        self._clients.close()
        self.stop()

    def run(self, *arguments: str | Path, stdin: str = "", check: bool = True) -> subprocess.CompletedProcess[str]:
        """Run `daybook ARGUMENTS` on this server's home."""
        done = subprocess.run([*DAYBOOK, *arguments], env=self.env, input=stdin, capture_output=True, text=True)
        if check and done.returncode:
            raise RuntimeError(f"daybook {arguments[0]} failed:\n{done.stderr}")
        return done

    def client(self, token: str = "") -> httpx.Client:
        """A client whose paths are under /api/v1."""
        headers = {"Authorization": f"Bearer {token}"} if token else {}
        client = httpx.Client(base_url=f"{self.url}/api/v1", headers=headers, timeout=600, trust_env=False)
        return self._clients.enter_context(client)

    def login(self, username: str, password: str) -> httpx.Client:
        """A client with a JWT, which can do what a key can't, and expires."""
        reply = self.client().post("/auth/token", json={"username": username, "password": password})
        return self.client(reply.raise_for_status().json()["access"])

    def add_user(self, name: str, *flags: str, tenant: str = "bench", password: str = "") -> httpx.Client:
        """Add a user, and return a client with their write key."""
        password = password or secrets.token_urlsafe()
        self.run("user", "add", name, "--tenant", tenant, "--password-stdin", *flags, stdin=password)
        reply = self.login(name, password).post("/keys", json={"name": "benchmark", "scope": "write"})
        return self.client(reply.raise_for_status().json()["key"])

    def add_application(self) -> Callable[[str], httpx.Client]:
        """Add an application, and return a function that gives a client for one of its users, who is made on demand."""
        password = secrets.token_urlsafe()
        self.add_user("founder", "--tenant-admin", password=password)
        founder = self.login("founder", password)
        application = founder.post("/applications", json={"name": "Benchmark"}).raise_for_status().json()["id"]
        reply = founder.post("/keys", json={"name": "benchmark", "scope": "delegate", "application": application})
        key = reply.raise_for_status().json()["key"]

        def client_for(user: str) -> httpx.Client:
            client = self.client(key)
            client.headers["Daybook-User"] = user
            return client

        return client_for

    def processes(self) -> dict[int, str]:
        """The command line of the supervisor and of each of its descendants, by process id."""
        table = subprocess.check_output(["ps", "-A", "-ww", "-o", "pid=,ppid=,args="], text=True)
        rows = [line.split(maxsplit=2) for line in table.splitlines()]
        family = {self.process.pid}
        while children := {int(pid) for pid, parent, _ in rows if int(parent) in family} - family:
            family |= children
        return {int(pid): command for pid, _, command in rows if int(pid) in family}


@contextmanager
def serve(*, env: Mapping[str, str] | None = None, port: int | None = None) -> Iterator[Server]:
    """A running server on a temporary home, or on the DAYBOOK_HOME given in `env`, which is kept."""
    with tempfile.TemporaryDirectory(prefix="daybook-") as folder:
        server = Server(Path(folder), env=env or {}, port=port)
        try:
            server.start()
            yield server
        finally:
            server.close()


def free_port() -> int:
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return int(probe.getsockname()[1])


def wait_until_settled(client: httpx.Client, *, timeout: float = 3600) -> float:
    """Wait until no background work is owed on the client's data, and return the seconds that took."""
    started = time.monotonic()
    while pending := client.get("/status").raise_for_status().json()["pending"]:
        if time.monotonic() - started > timeout:
            raise TimeoutError(f"{pending} pieces of work are still pending after {timeout} seconds.")
        time.sleep(0.25)
    return time.monotonic() - started


@dataclass(frozen=True)
class Timing:
    median_ms: float
    p95_ms: float
    baseline_ms: float

    @property
    def ratio(self) -> float:
        return self.median_ms / self.baseline_ms

    def __str__(self) -> str:
        return (
            f"median {self.median_ms:.1f} ms, p95 {self.p95_ms:.1f} ms, "
            f"{self.ratio:.1f} times GET /me ({self.baseline_ms:.1f} ms)"
        )


def time_requests(client: httpx.Client, requests: Iterable[Callable[[], httpx.Response]]) -> Timing:
    """Time each request, with a `GET /me` after each so that both meet the same load. Any error reply raises."""
    pairs = [(_milliseconds(request), _milliseconds(lambda: client.get("/me"))) for request in requests]
    times, baseline = zip(*pairs, strict=True)
    return Timing(statistics.median(times), _p95(times), statistics.median(baseline))


def _milliseconds(request: Callable[[], httpx.Response]) -> float:
    started = time.perf_counter()
    request().raise_for_status()
    return (time.perf_counter() - started) * 1000


def _p95(times: Sequence[float]) -> float:
    return sorted(times)[int(len(times) * 0.95)]
