"""Measures over HTTP whether a change that a user says in conversation ends the memory that it contradicts.

python -m benchmarks.reflection.changes [FILE...]

Each case has a user of its own. The earlier statement is written as a memory. The later one is said in a round, and the
conversation is ended. So, unlike in `corrections`, the later statement must also be extracted and accepted.

A .tsv file holds pairs, as in data/corrections/. A .jsonl file has `lang`, `earlier`, `later` and `ends` on each line
whose `test` is "change".
"""

import argparse
import json
from collections import Counter
from dataclasses import dataclass
from pathlib import Path

import httpx

from benchmarks.harness import serve, wait_until_settled
from benchmarks.reflection.corrections import DATA, read_pairs


@dataclass(frozen=True)
class Case:
    language: str
    earlier: str
    later: str
    should_end: bool


def read_cases(file: Path) -> list[Case]:
    if file.suffix == ".tsv":
        pairs = read_pairs(file)
        return [Case(p["language"], p["earlier"], p["later"], p["relation"] == "corrects") for p in pairs]
    rows = map(json.loads, file.read_text("utf-8").splitlines())
    return [Case(row["lang"], row["earlier"], row["later"], row["ends"]) for row in rows if row["test"] == "change"]


def is_ended(client: httpx.Client, case: Case) -> bool:
    memory = client.post("/memories", json={"text": case.earlier}).raise_for_status().json()
    client.post("/rounds", json={"messages": [{"role": "user", "content": case.later}]}).raise_for_status()
    client.post("/conversations/end", json={}).raise_for_status()
    wait_until_settled(client)
    in_force = client.get("/memories").raise_for_status().json()["results"]
    return memory["id"] not in {each["id"] for each in in_force}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("files", nargs="*", type=Path, default=[DATA / "fresh.tsv"])
    parser.add_argument("--errors", action="store_true", help="print each case that goes wrong")
    parser.add_argument("--port", type=int)
    options = parser.parse_args()
    with serve(port=options.port) as server:
        client_for = server.add_application()
        for file_number, file in enumerate(options.files):
            total: Counter[tuple[str, bool]] = Counter()
            ended: Counter[tuple[str, bool]] = Counter()
            for number, case in enumerate(read_cases(file)):
                outcome = is_ended(client_for(f"user-{file_number}-{number}"), case)
                total[case.language, case.should_end] += 1
                ended[case.language, case.should_end] += outcome
                if options.errors and outcome != case.should_end:
                    print(f"  {'Ended' if outcome else 'Missed'}: {case.earlier} | {case.later}")
            for code in sorted({language for language, _should_end in total}):
                print(
                    f"{file.stem} {code}: changes that ended the memory {ended[code, True]}/{total[code, True]}, "
                    f"wrongly ended {ended[code, False]}/{total[code, False]}",
                    flush=True,
                )


if __name__ == "__main__":
    main()
