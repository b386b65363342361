"""Measures session start with many pinned notes, against GET /me.

python -m benchmarks.context.session_start
"""

import argparse
import random
from functools import partial

from benchmarks.harness import serve, time_requests, wait_until_settled

SENTENCES = [
    "Deploy only from the main branch, and write down each change to the schema in the release notes.",
    "Prices are in euros with tax, and a refund goes back the way that the money came.",
    "上线之前先在测试环境里跑一遍。",
    "お客様への連絡は丁寧に、短く。",
]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--notes", type=int, default=200)
    parser.add_argument("--requests", type=int, default=200)
    parser.add_argument("--port", type=int)
    options = parser.parse_args()
    chance = random.Random(0)
    with serve(port=options.port) as server:
        for name, folder, body in (("personal", "", {}), ("project", "site/", {"project": "personal/site"})):
            client = server.add_user(name)
            client.post("/projects", json={"path": "site"}).raise_for_status()
            for number in range(options.notes):
                text = " ".join(chance.choices(SENTENCES, k=4))
                note = {"path": f"{folder}Rule {number}", "body": text, "tags": ["always-load"]}
                client.post("/notes", json=note).raise_for_status()
            wait_until_settled(client)
            start = partial(client.post, "/sessions/start", json=body)
            session = start().raise_for_status().json()
            loaded = sum(item["loaded"] for item in session["items"])
            print(f"{name}: {loaded} of {len(session['items'])} pins load, in {session['tokens']:,} tokens")
            print(f"  {time_requests(client, [start] * options.requests)}", flush=True)


if __name__ == "__main__":
    main()
