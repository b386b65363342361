"""Measures evidence runs over HTTP. It prints totals only, so that the stories stay unseen.

python -m benchmarks.context.evidence stories [FILE]    the built-in judge, on approval stories in one space
python -m benchmarks.context.evidence budgets           plans, retries and parallel calls, against a counting endpoint
"""

import argparse
import json
import statistics
import threading
from collections import Counter, defaultdict
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from itertools import chain, cycle
from pathlib import Path
from typing import Any

import httpx

from benchmarks.harness import serve, wait_until_settled
from tests.contexts.evidence.stand_ins import agreeing, numbered
from tests.fixtures.llm import DROP, StandIn

STORIES = Path(__file__).parents[1] / "data/approvals/stories.jsonl"


def measure_stories(client: httpx.Client, path: Path) -> None:
    stories = [json.loads(line) for line in path.read_text("utf-8").splitlines()]
    for story in stories:
        # Recorded as of now, so that retention leaves them alone.
        messages = [{key: message[key] for key in ("id", "role", "content")} for message in story["messages"]]
        client.post("/rounds", json={"conversation": story["id"], "messages": messages}).raise_for_status()
    wait_until_settled(client)
    passed: dict[str, Counter[str]] = defaultdict(Counter)
    totals: dict[str, Counter[str]] = defaultdict(Counter)
    sizes, seconds = [], []
    for story in stories:
        reply = client.post("/evidence", json={"question": story["question"]}).raise_for_status()
        hits = reply.json()["hits"]
        sizes.append(len(hits))
        seconds.append(reply.elapsed.total_seconds())
        for figure, outcome in chain(outcomes(story, hits), near_miss_outcomes(client, story)):
            for group in (story["lang"], "all"):
                passed[figure][group] += outcome
                totals[figure][group] += 1
    for figure, total in totals.items():
        counts = "  ".join(f"{group} {passed[figure][group]}/{total[group]}" for group in sorted(total))
        print(f"{figure:<46}{passed[figure]['all'] / total['all']:>7.1%}  {counts}")
    print(f"Median: {statistics.median(sizes)} hits a pack, {statistics.median(seconds) * 1000:.0f} ms")


def outcomes(story: dict[str, Any], hits: list[dict[str, Any]]) -> Iterator[tuple[str, bool]]:
    order = [hit["source_id"] for hit in hits]
    confirming = {hit["source_id"] for hit in hits if hit["checks"]["confirmation"] >= 0.5}
    reversing = {hit["source_id"] for hit in hits if hit["checks"]["reversal"] >= 0.5}
    later = {each["source_id"] for hit in hits if hit["source_id"] in story["confirmations"] for each in hit["later"]}
    own = {message["id"] for message in story["messages"]}
    yield "The pack holds the deciding message", set(story["deciding"]) <= set(order)
    yield "  among its first 5 hits", set(story["deciding"]) <= set(order[:5])
    yield from (
        ("A plan or the like passes as a confirmation", name in confirming) for name in story["not_confirmations"]
    )
    yield "Packs with a false yes from their own story", bool(confirming & own - set(story["confirmations"]))
    yield "Packs with a yes from another story", bool(confirming - own)
    yield from (("A confirmation is recognised", name in confirming) for name in story["confirmations"])
    yield from (("A reversal is recognised", name in reversing) for name in story["reversals"])
    yield from (("A reversal is in its confirmation's `later`", name in later) for name in story["reversals"])


def near_miss_outcomes(client: httpx.Client, story: dict[str, Any]) -> Iterator[tuple[str, bool]]:
    """Nobody proposed what these questions ask about, so any confirmation in their packs is false."""
    for question in story.get("near_misses", ()):
        hits = client.post("/evidence", json={"question": question}).raise_for_status().json()["hits"]
        yield "A near miss gets a confirmation", any(hit["checks"]["confirmation"] >= 0.5 for hit in hits)


def measure_budgets(client: httpx.Client, model: StandIn) -> bool:
    def call(number: int, length: int, **fields: Any) -> dict[str, Any]:
        body = {"question": f"Question {number}?", "records": numbered(150, "{} " + "茶" * length), **fields}
        body |= {"max_candidates": 150, "max_requests": 99, "max_input_bytes": 10**7}
        return client.post("/evidence", json=body, headers={"Idempotency-Key": "same"}).raise_for_status().json()

    call(0, 5, plan=True)
    print(f"A plan: {len(model.requests)} requests")
    kept = not model.requests
    for name, script in (("healthy", [agreeing]), ("flaky", [500, agreeing, agreeing, agreeing]), ("down", [DROP])):
        for length in (5, 350):
            model.requests.clear()
            replies = cycle(script)
            model.default = lambda request, replies=replies: (
                reply(request) if callable(reply := next(replies)) else reply
            )
            run = call(0, length)["run"]
            with ThreadPoolExecutor(8) as pool:
                calls = [pool.submit(call, number, length, run=run) for number in range(1, 9)]
            rounds = max(each.result()["summary"]["rounds"] for each in calls)
            requests, size = len(model.requests), sum(request.size for request in model.requests)
            print(f"{name}, records of {length} characters: {rounds} rounds, {requests} requests, {size:,} bytes")
            kept &= rounds <= 3 and 0 < requests <= 24 and size <= 240_000
    return kept


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("part", choices=["stories", "budgets"])
    parser.add_argument("file", nargs="?", type=Path, default=STORIES)
    parser.add_argument("--port", type=int)
    args = parser.parse_args()
    if args.part == "stories":
        with serve(env={"DAYBOOK_LLM_URL": ""}, port=args.port) as server:
            measure_stories(server.add_user("alice"), args.file)
        return
    with StandIn() as model, serve(env=model.env, port=args.port) as server:
        threading.Thread(target=model.serve_forever, daemon=True).start()
        kept = measure_budgets(server.add_user("alice"), model)
        model.shutdown()
    if not kept:
        raise SystemExit("A budget was not kept.")


if __name__ == "__main__":
    main()
