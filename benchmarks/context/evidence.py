"""Measures evidence runs over HTTP. It prints totals only, so that the stories stay unseen.

python -m benchmarks.context.evidence stories [FILE]    the built-in judge, on approval stories in one space
python -m benchmarks.context.evidence budgets           plans, retries and parallel calls, against a counting endpoint
"""

import argparse
import threading
from concurrent.futures import ThreadPoolExecutor
from itertools import cycle
from pathlib import Path
from typing import Any

import httpx

from benchmarks.context import approvals
from benchmarks.harness import serve, wait_until_settled
from tests.contexts.evidence.stand_ins import agreeing, numbered
from tests.fixtures.llm import DROP, StandIn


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
    parser.add_argument("file", nargs="?", type=Path, default=approvals.FRESH)
    parser.add_argument("--port", type=int)
    args = parser.parse_args()
    if args.part == "stories":
        with serve(env={"DAYBOOK_LLM_URL": ""}, port=args.port) as server:
            client, stories = server.add_user("alice"), approvals.read(args.file)
            approvals.record(client, stories)
            wait_until_settled(client)
            print(approvals.measure(client, stories).table())
        return
    with StandIn() as model, serve(env=model.env, port=args.port) as server:
        threading.Thread(target=model.serve_forever, daemon=True).start()
        kept = measure_budgets(server.add_user("alice"), model)
        model.shutdown()
    if not kept:
        raise SystemExit("A budget was not kept.")


if __name__ == "__main__":
    main()
