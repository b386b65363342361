"""Clients that write and search without pause, retry as an agent should, and keep a record of what they were told.

Each write holds a marker: a made-up word that names its tenant, and that nothing else holds.
"""

import json
import random
import re
import select
import threading
import time
from collections import Counter
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import dataclass, field
from http import HTTPStatus
from http.client import HTTPConnection, HTTPException
from typing import Any
from uuid import uuid4

MIX = {"round": 30, "note": 8, "append": 4, "memory": 8, "search": 50}
REPEATED_SHARE = 0.02
ROUNDS_IN_A_CONVERSATION = 10
PATIENCE_SECONDS = 90

# Without vowels or an s, a marker has no ending for a stemmer to remove.
_LETTERS = "bcdfghjklmnpqrtvwxz"
MARKER = re.compile(f"zq[{_LETTERS}]{{12}}")
# A fictional tea shop.
TEAS = ("sencha", "oolong", "rooibos", "matcha", "darjeeling", "genmaicha", "jasmine tea", "hojicha")
_TOWNS = ("Kyoto", "Lisbon", "Taipei", "Leeds", "Nairobi", "Oslo", "Hangzhou")
_STATEMENTS = (
    "Order {marker} of {tea} left the warehouse in {town} with {number} boxes.",
    "I prefer the {tea} from {town}, batch {marker}, because it keeps its scent.",
    "We decided to price {tea} lot {marker} at {number} euros in {town}.",
    "The invoice {marker} for {number} kilos of {tea} is due next Friday.",
    "Can you check why the {town} shipment {marker} of {tea} was late?",
    "订单 {marker} 的 {tea} 已经从 {town} 发货，一共 {number} 箱。",
)
_QUESTIONS = (
    "What did we decide about {tea}?",
    "When did the {tea} leave {town}?",
    "Which invoices are due for {tea}?",
)
_ADVICE = "I have noted that. The {tea} stock in {town} should last {number} days, so there is no need to reorder yet."


@dataclass
class Write:
    kind: str
    marker: str
    acknowledged_at: float | None = None

    @property
    def found_as(self) -> str:
        return {"round": "message", "append": "note"}.get(self.kind, self.kind)


@dataclass
class Tenant:
    number: int
    # Its clients all append to this one, and so contend for it.
    latest_note: str = ""


@dataclass
class Client:
    tenant: Tenant
    key: str
    team: str
    seed: int
    writes: list[Write] = field(default_factory=list)
    faults: list[str] = field(default_factory=list)
    outcomes: Counter[str] = field(default_factory=Counter)
    timings: list[tuple[str, float]] = field(default_factory=list)
    stopping: threading.Event = field(default_factory=threading.Event)

    def __post_init__(self) -> None:
        self.random = random.Random(self.seed)
        self.headers = {"Authorization": f"Bearer {self.key}"}
        # The clients share the processor with the servers, and httpx would take several times as much of it.
        self.connections: dict[str, HTTPConnection] = {}
        self.spaces = {self.team}

    def introduce(self, url: str) -> None:
        self.spaces.add(self.send([url], "GET", "/me")["personal_space"])

    def acknowledged(self) -> list[Write]:
        return [write for write in self.writes if write.acknowledged_at]

    def run(self, urls: Sequence[str]) -> None:
        while not self.stopping.is_set():
            kind = self.random.choices(list(MIX), list(MIX.values()))[0]
            if kind == "search" and not self.acknowledged():
                kind = "round"
            if kind == "append" and not self.tenant.latest_note:
                kind = "note"
            started = time.monotonic()
            try:
                self._look(urls) if kind == "search" else self.write(urls, kind)
            except Refused as error:
                self.faults.append(str(error))
            else:
                self.timings.append((kind, time.monotonic() - started))

    def send(self, urls: Sequence[str], method: str, path: str, body: Any = None, *, once: str = "") -> Any:
        """Tries any of the servers until one answers. Only a broken connection or a 503 may be tried again."""
        deadline = time.monotonic() + PATIENCE_SECONDS
        headers = self.headers | {"Content-Type": "application/json"} | ({"Idempotency-Key": once} if once else {})
        while time.monotonic() < deadline:
            connection = self._connection(random.choice(urls))
            try:
                connection.request(method, f"/api/v1{path}", body and json.dumps(body).encode(), headers)
                reply = connection.getresponse()
                content = reply.read()
            except (OSError, HTTPException) as error:
                connection.close()
                if isinstance(error, TimeoutError):
                    raise Refused(f"hung: {method} {path}") from None
                self.outcomes["no connection"] += 1
            else:
                self.outcomes[str(reply.status)] += 1
                if reply.status < HTTPStatus.MULTIPLE_CHOICES:
                    return json.loads(content)
                if reply.status != HTTPStatus.SERVICE_UNAVAILABLE:
                    raise Refused(f"status {reply.status}: {method} {path} {content[:200]!r}")
            time.sleep(0.25)
        raise Refused(f"never answered: {method} {path}")

    def hang_up(self) -> None:
        for connection in self.connections.values():
            connection.close()

    def write(self, urls: Sequence[str], kind: str) -> Write:
        write = Write(kind, f"zq{_LETTERS[self.tenant.number]}{''.join(self.random.choices(_LETTERS, k=11))}")
        path, body = self._request(write)
        self.writes.append(write)
        once = uuid4().hex
        reply = self.send(urls, "POST", path, body, once=once)
        write.acknowledged_at = time.monotonic()
        if kind == "note" and body["space"] == "team":
            self.tenant.latest_note = reply["id"]
        # As if the reply had been lost on its way.
        if (
            self.random.random() < REPEATED_SHARE
            and self.send(urls, "POST", path, body, once=once)["id"] != reply["id"]
        ):
            self.faults.append(f"doubled: a repeat of {kind} {write.marker} got another id")
        return write

    def search(self, urls: Sequence[str], query: str, *, limit: int = 10) -> list[dict[str, Any]]:
        hits: list[dict[str, Any]] = self.send(urls, "POST", "/search", {"query": query, "limit": limit})["results"]
        for hit in hits:
            self.inspect(hit["text"], space=hit["space"])
        return hits

    def inspect(self, text: str, *, space: str) -> None:
        if space not in self.spaces or any(_LETTERS.index(m[2]) != self.tenant.number for m in MARKER.findall(text)):
            self.faults.append(f"crossed: tenant {self.tenant.number} was shown {text[:80]!r} of space {space}")

    def question(self) -> str:
        return self._fill(self.random.choice(_QUESTIONS))

    def _connection(self, url: str) -> HTTPConnection:
        if url not in self.connections:
            self.connections[url] = HTTPConnection(url.removeprefix("http://"), timeout=60)
        connection = self.connections[url]
        if connection.sock and select.select([connection.sock], [], [], 0)[0]:
            connection.close()  # The server hung up while it was idle, which is no outage.
        return connection

    def _look(self, urls: Sequence[str]) -> None:
        """Half the searches are for the latest write, which either server must find at once."""
        if self.random.random() < 0.5:
            latest = self.acknowledged()[-1]
            if not is_among(latest, self.search(urls, latest.marker)):
                self.faults.append(f"not found at once: {latest.kind} {latest.marker}")
        elif not self.search(urls, f"{self.question()} {self.random.choice(self.acknowledged()).marker}"):
            self.faults.append("empty: a search found nothing")

    def _request(self, write: Write) -> tuple[str, dict[str, Any]]:
        text = self._fill(self.random.choice(_STATEMENTS), marker=write.marker)
        space = self.random.choice(("personal", "team"))
        match write.kind:
            case "round":
                conversation = sum(earlier.kind == "round" for earlier in self.writes) // ROUNDS_IN_A_CONVERSATION
                # No message ids, which would hide a write that was applied twice.
                said = [{"role": "user", "content": text}, {"role": "assistant", "content": self._fill(_ADVICE)}]
                return "/rounds", {"data_source": "load", "conversation": f"chat-{conversation}", "messages": said}
            case "note":
                title = self._fill("Stock of {tea} in {town}, week {number}")
                return "/notes", {"space": space, "title": title, "body": f"{text}\n\n{self._fill(_ADVICE)}"}
            case "append":
                return f"/notes/{self.tenant.latest_note}/edit", {"op": "append", "text": text}
            case _:
                return "/memories", {"space": space, "text": text, "data_source": "direct"}

    def _fill(self, template: str, **values: str) -> str:
        pick = self.random.choice
        return template.format(tea=pick(TEAS), town=pick(_TOWNS), number=pick(range(2, 500)), **values)


class Refused(Exception):
    """A reply that no outage excuses."""


def is_among(write: Write, hits: Sequence[dict[str, Any]]) -> bool:
    return any(hit["kind"] == write.found_as and write.marker in hit["text"] for hit in hits)


def make_clients(people: Sequence[dict[str, Any]], url: str) -> list[Client]:
    tenants = {person["tenant"]: Tenant(person["tenant"]) for person in people}
    clients = [Client(tenants[who["tenant"]], who["key"], who["team"], seed) for seed, who in enumerate(people)]
    for client in clients:
        client.introduce(url)
    return clients


@contextmanager
def traffic(clients: Sequence[Client], urls: Sequence[str]) -> Iterator[None]:
    """The clients run for the length of the block, and finish the request that they are on."""
    for client in clients:
        client.stopping.clear()
    with ThreadPoolExecutor(len(clients)) as pool:
        running = [pool.submit(client.run, urls) for client in clients]
        try:
            yield
        finally:
            for client in clients:
                client.stopping.set()
        for future in running:
            future.result()
