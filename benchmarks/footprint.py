"""Memory of all processes at rest, once both the web server and the worker have used the embedder. Linux only."""

import argparse
import re
import time
from pathlib import Path

from benchmarks.harness import serve, wait_until_settled


def megabytes(pid: int, measure: str) -> float:
    found = re.search(rf"^{measure}: +(\d+) kB", Path(f"/proc/{pid}/smaps_rollup").read_text(), re.MULTILINE)
    return int(found[1]) / 1024 if found else 0


def main() -> None:
    argparse.ArgumentParser(description=__doc__).parse_args()
    with serve(env={"DAYBOOK_REFLECT_QUIET_SECONDS": "1"}) as server:
        client = server.add_user("idler")
        for number in range(50):
            message = {"role": "user", "content": f"Delivery {number} of green tea arrives on Friday."}
            client.post("/rounds", json={"messages": [message]}).raise_for_status()
        wait_until_settled(client)
        hits = client.post("/search", json={"query": "When does the tea come?"}).json()["results"]
        if not hits or not client.get("/status").json()["embedder"]:
            raise SystemExit("The embedder was not used, so the figure would flatter.")
        time.sleep(15)
        rows = [(megabytes(pid, "Rss"), megabytes(pid, "Pss"), name) for pid, name in server.processes().items()]
    print(" RSS  PSS (MB; RSS counts a shared page in every process, PSS once in all)")
    for resident, proportional, name in rows:
        print(f"{resident:4.0f} {proportional:4.0f} {re.sub(r'/[^ ]*/', '', name)[:70]}")
    print(f"{sum(row[0] for row in rows):4.0f} {sum(row[1] for row in rows):4.0f} in all")


if __name__ == "__main__":
    main()
