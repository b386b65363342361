"""Measures search over HTTP: its quality on each retrieval set, then import, speed and memory at 10,000 passages.

python -m benchmarks.search.retrieval FOLDER

Requests carry only the query, and a recall its budget. So the memories that were learned from the messages compete with
them, as they do for any caller. Only the message itself counts as evidence, except in the figures "with memories".
"""

import argparse
import itertools
import json
import statistics
import time
from collections import defaultdict
from collections.abc import Iterable, Sequence
from functools import cache, partial
from pathlib import Path

import httpx

from benchmarks.harness import Server, serve, time_requests, wait_until_settled
from benchmarks.search.sets import Group, Record, read_groups, recall

BUDGETS = (1000, 4000)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="holds the retrieval sets")
    parser.add_argument("--only", choices=["quality", "speed"])
    parser.add_argument("--thorough", action="store_true", help="also measure thorough mode, which takes minutes")
    parser.add_argument("--passages", type=int, default=10_000)
    parser.add_argument("--port", type=int)
    options = parser.parse_args()
    groups = read_groups(options.folder)
    with serve(port=options.port) as server:
        if options.only != "quality":
            measure_speed(server, [group for group in groups if group.has_speakers] or groups, options.passages)
        if options.only != "speed":
            measure_quality(server, groups, thorough=options.thorough)


def import_messages(client: httpx.Client, messages: Iterable[Record]) -> float:
    """Returns the seconds until they are fully searchable, once all that follows an import has settled too."""
    started = time.monotonic()
    lines = "".join(json.dumps(message) + "\n" for message in messages)
    job = client.post("/imports", files={"file": ("messages.jsonl", lines)}).raise_for_status().json()
    while job["status"] in ("queued", "running"):
        time.sleep(0.25)
        job = client.get(f"/imports/{job['id']}").raise_for_status().json()
    if job["status"] != "done" or job["errors"]:
        raise RuntimeError(f"The import failed: {job['errors']}")
    seconds = time.monotonic() - started
    wait_until_settled(client)
    return seconds


def first_hits(client: httpx.Client, question: str, **options: object) -> list[Record]:
    return client.post("/search", json={"query": question, **options}).raise_for_status().json()["results"][:10]


def source_ids(hits: Iterable[Record]) -> list[str]:
    return [hit["source_id"] for hit in hits if hit["source_id"]]


def measure_quality(server: Server, groups: Sequence[Group], *, thorough: bool) -> None:
    figures: dict[str, dict[str, list[float]]] = defaultdict(lambda: defaultdict(list))
    for number, group in enumerate(groups):
        client = server.add_user(f"reader{number}")
        import_messages(client, group.messages)
        for question in group.answerable:
            for name, value in _measure(client, question, thorough=thorough).items():
                figures[f"{group.set}/{group.name}" if group.set == "paraphrase" else group.set][name].append(value)
    print(f"Embedder: {client.get('/status').json()['embedder']}")
    for name, columns in figures.items():
        print(f"{name}: " + ", ".join(f"{column} {statistics.mean(values):.3f}" for column, values in columns.items()))


def _measure(client: httpx.Client, question: Record, *, thorough: bool) -> dict[str, float]:
    query, gold = question["question"], question["gold"]
    hits = first_hits(client, query)
    figures = {"recall@1": recall(gold, source_ids(hits[:1])), "recall@10": recall(gold, source_ids(hits))}
    for depth in (1, 10):
        best = hits[:depth]
        figures[f"recall@{depth} with memories"] = recall(gold, source_ids(best) + quoted_ids(client, best))
    if thorough:
        started = time.perf_counter()
        figures["thorough recall@10"] = recall(gold, source_ids(first_hits(client, query, thorough=True)))
        figures["thorough seconds"] = time.perf_counter() - started
    for budget in BUDGETS:
        items = client.post("/recall", json={"query": query, "max_tokens": budget}).raise_for_status().json()["items"]
        figures[f"evidence in {budget:,} tokens"] = recall(gold, source_ids(items))
        figures[f"items ({budget:,})"] = len(items)
        figures[f"the same with memories ({budget:,})"] = recall(gold, source_ids(items) + quoted_ids(client, items))
    return figures


def quoted_ids(client: httpx.Client, hits: Iterable[Record]) -> list[str]:
    """The ids of the messages that the memories among the hits were learned from."""
    return [source_id for hit in hits if hit["kind"] == "memory" for source_id in _sources(client, hit["id"])]


@cache
def _sources(client: httpx.Client, memory_id: str) -> list[str]:
    sources = client.get(f"/memories/{memory_id}").raise_for_status().json()["sources"]
    return source_ids(client.get(f"/messages/{source['message']}").raise_for_status().json() for source in sources)


def measure_speed(server: Server, groups: Sequence[Group], passages: int) -> None:
    client = server.add_user("timer")
    repeated = (
        {**message, "conversation": f"{copy}/{group.name}/{message['conversation']}"}
        for copy in itertools.count()
        for group in groups
        for message in group.messages
    )
    seconds = import_messages(client, itertools.islice(repeated, passages))
    print(f"Import: {passages / seconds:.0f} messages a second, embedding included")
    questions = [question["question"] for group in groups for question in group.questions][::3]
    searches = [partial(client.post, "/search", json={"query": question}) for question in questions]
    searches[0]()
    print(f"Search in {passages:,} messages: {time_requests(client, searches)}")
    print(f"All processes, idle: {sum(map(_proportional_kilobytes, server.processes())) / 1024:.0f} MB", flush=True)


def _proportional_kilobytes(process: int) -> int:
    """Pages that processes share are counted once."""
    lines = Path(f"/proc/{process}/smaps_rollup").read_text().splitlines()
    return sum(int(line.split()[1]) for line in lines if line.startswith("Pss:"))


if __name__ == "__main__":
    main()
