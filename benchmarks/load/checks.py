"""What must hold after a load. Each check returns its faults, as lines that begin with their kind."""

import time
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import Any

from benchmarks.load.traffic import MARKER, TEAS, Client, is_among

_PAGE = 500
_MARKERS_IN_A_QUERY = 15


def unsettled(clients: Sequence[Client], urls: Sequence[str], *, seconds: float) -> list[str]:
    """Only reads /status, so the work is finished unaided."""
    deadline = time.monotonic() + seconds
    for client in clients:
        while pending := client.send(urls, "GET", "/status")["pending"]:
            if time.monotonic() > deadline:
                return [f"pending: {pending} in tenant {client.tenant.number} after {seconds:.0f} s"]
            time.sleep(1)
    return []


def lost_or_doubled(clients: Sequence[Client], urls: Sequence[str]) -> list[str]:
    """Reads everything back. A write that was never acknowledged may be there once, or not at all."""
    stored: Counter[str] = Counter()
    teams = {client.team: client for client in clients}
    for client in clients:
        spaces = client.spaces if teams[client.team] is client else client.spaces - {client.team}
        for space in spaces:
            for text in _texts(client, urls, space):
                client.inspect(text, space=space)
                stored.update(MARKER.findall(text))
    writes = [write for client in clients for write in client.writes]
    return [
        *(
            f"lost: {write.kind} {write.marker}"
            for write in writes
            if write.acknowledged_at and not stored[write.marker]
        ),
        *(f"doubled: {write.kind} {write.marker}" for write in writes if stored[write.marker] > 1),
    ]


def unfindable(clients: Sequence[Client], urls: Sequence[str]) -> list[str]:
    """Asks each web process, since each has its own copy of the index. Also asks for other tenants' markers."""

    def check(client: Client) -> list[str]:
        faults, writes = [], client.acknowledged()
        foreign = [
            write.marker for other in clients if other.tenant is not client.tenant for write in other.writes[-1:]
        ]
        for url in urls:
            if foreign:
                client.search([url], " ".join(foreign))
            for start in range(0, len(writes), _MARKERS_IN_A_QUERY):
                batch = writes[start : start + _MARKERS_IN_A_QUERY]
                hits = client.search([url], " ".join(write.marker for write in batch), limit=60)
                faults += [
                    f"unfindable: {write.kind} {write.marker}"
                    for write in batch
                    if not is_among(write, hits) and not is_among(write, client.search([url], write.marker))
                ]
        return faults

    with ThreadPoolExecutor(4) as pool:
        return [fault for faults in pool.map(check, clients) for fault in faults]


def different_results(client: Client, queries: Iterable[str], *, original: str, restored: str) -> list[str]:
    """The same hits in the same order. Scores may drift in their last places, since recency follows the clock."""
    faults = []
    for query in queries:
        before, after = (client.search([url], query) for url in (original, restored))
        same_hits = [(hit["id"], hit["text"]) for hit in before] == [(hit["id"], hit["text"]) for hit in after]
        if (
            not before
            or not same_hits
            or any(abs(a["score"] - b["score"]) > 1e-3 for a, b in zip(before, after, strict=True))
        ):
            scores = [[(hit["id"][-4:], hit["score"]) for hit in hits] for hits in (before, after)]
            faults.append(f"different: {query!r} gave {scores[0]}, and then {scores[1]}")
    return faults


def leaks(log: str, *, secrets: Iterable[str]) -> list[str]:
    if '"route": "/api/v1/search"' not in log or "Task daybook.serve" not in log:
        return ["log: it lacks requests or jobs, so its silence proves nothing"]
    content = [*MARKER.findall(log), *(tea for tea in TEAS if tea in log)]
    return [*(f"log: it holds {word!r}" for word in content), *("log: it holds a secret" for s in secrets if s in log)]


def _texts(client: Client, urls: Sequence[str], space: str) -> Iterator[str]:
    """One text for each time that a write was applied. What Daybook learned by itself is left out."""

    def rows(path: str, query: str = "") -> Iterator[dict[str, Any]]:
        query = f"limit={_PAGE}&{query}"
        while query:
            page = client.send(urls, "GET", f"{path}?{query}")
            yield from page["results"]
            query = (page["next"] or "").partition("?")[2]

    for note in rows("/notes", f"space={space}"):
        yield note["body"]
    for status in ("accepted", "pending", "superseded"):
        for memory in rows("/memories", f"space={space}&status={status}"):
            # A memory that is written twice is stored once, with two sources.
            if memory["data_source"] == "direct":
                yield from (source["quote"] for source in memory["sources"])
    for conversation in rows("/conversations", f"space={space}"):
        yield from (message["content"] for message in rows(f"/conversations/{conversation['id']}/messages"))
