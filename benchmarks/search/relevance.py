"""Measures over HTTP whether recall gives what answers a question, little else, and nothing for what was never said.

python -m benchmarks.search.relevance benchmarks/data/relevance

An answer counts when the reply holds a note or message with the evidence, or a memory that quotes one.
"""

import argparse
import statistics
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path

import httpx

from benchmarks.harness import serve, wait_until_settled
from benchmarks.search.retrieval import import_messages, quoted_ids, source_ids
from benchmarks.search.sets import Group, Record, read_groups
from memory.language.detection import language_of

BUDGET = 1000


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="holds the retrieval sets")
    options = parser.parse_args()
    results: dict[tuple[str, str, str], list[tuple[bool, int]]] = defaultdict(list)
    with serve() as server:
        for number, group in enumerate(read_groups(options.folder)):
            client = server.add_user(f"reader{number}")
            for question, is_right, items in _ask(client, group):
                is_across = question["language"] != _language(group)
                for kind in ("all", "notes" if group.notes else "chats"):
                    for language in ("all", "across" if is_across else question["language"]):
                        results[question["category"], kind, language].append((is_right, items))
        print(f"Embedder: {client.get('/status').json()['embedder']}")
    print("A reply is right if it holds the answer, or is empty when there is none.")
    for (category, kind, language), rows in sorted(results.items()):
        right, items = zip(*rows, strict=True)
        share = f"{sum(right):3} of {len(right):3} right ({statistics.mean(right):.3f})"
        print(f"{category:12}{kind:7}{language:8}{share}, {statistics.mean(items):.1f} items")


def _ask(client: httpx.Client, group: Group) -> Iterator[tuple[Record, bool, int]]:
    notes = {}
    for note in group.notes:
        reply = client.post("/notes", json={"title": note["title"], "body": note["body"]}).raise_for_status()
        notes[reply.json()["id"]] = note["id"]
    if group.messages:
        import_messages(client, group.messages)
    wait_until_settled(client)
    for question in group.questions:
        reply = client.post("/recall", json={"query": question["question"], "max_tokens": BUDGET}).raise_for_status()
        items = reply.json()["items"]
        given = {*source_ids(items), *quoted_ids(client, items), *(notes.get(item["id"]) for item in items)}
        yield question, not given.isdisjoint(question["gold"]) if question["gold"] else not items, len(items)


def _language(group: Group) -> str:
    return statistics.mode(language_of(each.get("content") or each["body"]) for each in group.messages + group.notes)


if __name__ == "__main__":
    main()
