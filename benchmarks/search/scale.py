"""Measures search in a large space, and in a small space of a large installation.

python -m benchmarks.search.scale FOLDER

The first group with speakers is imported, and its questions are asked. Embedding a million passages would take an hour,
so the rest are made from the other groups: each is two of their messages joined, with the mean of their vectors.
"""

import argparse
import os
import statistics
import time
from functools import partial
from pathlib import Path

import django
import httpx

from benchmarks.harness import Timing, serve, time_requests
from benchmarks.search.retrieval import first_hits, import_messages, source_ids
from benchmarks.search.sets import Group, read_groups, recall


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="holds the retrieval sets")
    parser.add_argument("--space", type=int, default=100_000, help="passages in the large space")
    parser.add_argument("--installation", type=int, default=1_000_000, help="passages in all")
    parser.add_argument("--port", type=int)
    options = parser.parse_args()
    asked, *others = [group for group in read_groups(options.folder) if group.has_speakers]
    with serve(port=options.port) as server:
        os.environ.update(server.env)
        django.setup()
        from benchmarks.search import filler

        small, large, donor = (server.add_user(name) for name in ("small", "large", "donor"))
        for client in (small, large):
            import_messages(client, asked.messages)
        print(f"{len(asked.messages):,} messages, alone: {_time(small, asked)}", flush=True)
        import_messages(donor, [{**m, "conversation": g.name + m["conversation"]} for g in others for m in g.messages])

        for size in (options.space // 10, options.space):
            filler.grow_space(_space(large), donor=_space(donor), size=size)
            started = time.perf_counter()
            first_hits(large, "anything")
            loading = time.perf_counter() - started
            print(f"{size:,} passages: {_time(large, asked)}; the first search took {loading:.1f} s", flush=True)
        # Messages only on both sides, so that the two differ in nothing but the shortcuts.
        found = statistics.mean(
            recall(q["gold"], source_ids(first_hits(large, q["question"], kinds=["message"]))) for q in asked.questions
        )
        exact = statistics.mean(recall(q["gold"], filler.exact_search("large", q["question"])) for q in asked.questions)
        print(f"Recall@10 among messages there: {found:.3f}; with every passage ranked: {exact:.3f}", flush=True)

        filler.grow_installation(donor=_space(large), size=options.installation)
        print(f"The small space among {options.installation:,}: {_time(small, asked)}")


def _space(client: httpx.Client) -> str:
    return str(client.get("/me").json()["personal_space"])


def _time(client: httpx.Client, group: Group) -> Timing:
    searches = [partial(client.post, "/search", json={"query": question["question"]}) for question in group.questions]
    searches[0]()
    return time_requests(client, searches)


if __name__ == "__main__":
    main()
