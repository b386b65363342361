"""One server on default settings, a tenant that stalls, and a bystander in another tenant."""

import json
import threading
import time
from collections.abc import Callable, Collection, Iterator, Mapping
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import dataclass, field

import httpx

from benchmarks.harness import Server, serve

USERS = 8
LONGEST_SECONDS = 2
GIVE_UP_SECONDS = 15


class Skipped(Exception):
    """The scenario can't run here."""


@dataclass
class Stage:
    server: Server
    users: list[httpx.Client]
    bystander: httpx.Client
    faults: list[str] = field(default_factory=list)

    def expect(
        self,
        what: str,
        request: Callable[[], httpx.Response],
        *,
        statuses: Collection[int] = (200, 201),
        seconds: float = LONGEST_SECONDS,
        saying: str = "",
    ) -> float:
        """Notes a fault unless the reply is as expected. Returns the seconds that it took."""
        started = time.monotonic()
        try:
            reply = request()
        except httpx.TransportError as error:
            self.faults.append(f"silent: {what}: {type(error).__name__}")
            return time.monotonic() - started
        if (taken := time.monotonic() - started) > seconds:
            self.faults.append(f"slow: {what} took {taken:.1f} s")
        if reply.status_code not in statuses or saying not in reply.text:
            self.faults.append(f"wrong: {what} gave {reply.status_code} {reply.text[:120]}")
        return taken

    @contextmanager
    def watched(self, what: str, *, statuses: Collection[int] = (200,), health: int = 200) -> Iterator[None]:
        """Probes /healthz and the bystander's requests until the block ends, and once at least."""
        probes = {
            "/healthz": (lambda: self.bystander.get(f"{self.server.url}/healthz"), (health,)),
            "GET /me": (lambda: self.bystander.get("/me"), statuses),
            "recall": (lambda: self.bystander.post("/recall", json={"query": "When is standup?"}), statuses),
        }
        ended = threading.Event()

        def probe(name: str) -> float:
            request, expected = probes[name]
            times = [self.expect(f"{name} during {what}", request, statuses=expected)]
            while not ended.wait(0.2):
                times.append(self.expect(f"{name} during {what}", request, statuses=expected))
            return max(times)

        with ThreadPoolExecutor(len(probes)) as pool:
            longest = {name: pool.submit(probe, name) for name in probes}
            try:
                yield
            finally:
                ended.set()
        print(f"{what}; longest waits:", ", ".join(f"{name} {wait.result():.2f} s" for name, wait in longest.items()))


@contextmanager
def staged(env: Mapping[str, str] | None = None) -> Iterator[Stage]:
    with serve(env=env) as server:
        code = f"from benchmarks.load.people import enrol; print(enrol(tenants=2, users={USERS}))"
        people = json.loads(server.run("shell", "--no-imports", "--command", code).stdout)
        *users, bystander = clients = [server.client(person["key"]) for person in people[: USERS + 1]]
        # The first search loads the embedding model.
        bystander.post("/notes", json={"body": "Standup is at ten."}).raise_for_status()
        until(lambda: finds(bystander, "What time does the daily meeting start?", "Standup"), seconds=60)
        bystander.post("/recall", json={"query": "When is standup?"}).raise_for_status()
        for client in clients:
            client.timeout = httpx.Timeout(GIVE_UP_SECONDS)
        yield Stage(server, users, bystander)


def finds(client: httpx.Client, query: str, text: str) -> bool:
    hits = client.post("/search", json={"query": query}).raise_for_status().json()["results"]
    return any(text in hit["text"] for hit in hits)


def until(condition: Callable[[], object], *, seconds: float) -> bool:
    deadline = time.monotonic() + seconds
    while not condition():
        if time.monotonic() > deadline:
            return False
        time.sleep(0.2)
    return True
