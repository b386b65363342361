"""How fast the reflect job reads conversations, and what writing a memory costs as a space grows.

python -m benchmarks.reflection.learning [speed growth] [--transcripts FOLDER] [--sample 50]
"""

import argparse
import json
import random
import time
from collections import Counter
from pathlib import Path
from typing import Any

import httpx

from benchmarks.harness import Server, serve, time_requests, wait_until_settled
from benchmarks.transfer.imports import follow, send

PATTERNS = (
    "I like {thing}.",
    "We use {thing} for {other}.",
    "The {thing} project has {number} people.",
    "I don't eat {thing}.",
    "The {thing} review is on Friday.",
    "我喜欢{thing}。",
    "{thing}を使っています。",
)


def every_memory(client: httpx.Client, status: str) -> list[dict[str, Any]]:
    memories, address = [], f"/memories?limit=500&status={status}"
    while address:
        reply = client.get(address).raise_for_status().json()
        memories += reply["results"]
        address = reply["next"]
    return memories


def speed(server: Server, options: argparse.Namespace) -> None:
    """Timed from the end of the import until nothing is pending, so embedding the new memories is included."""
    client = server.add_user("reader")
    lines = [
        json.dumps(said | {"conversation": f"{file.stem} {said['conversation']}", "speaker": f"{said['speaker']} {n}"})
        for n, file in enumerate(sorted(options.transcripts.glob("*.messages.jsonl"))[: options.files])
        for said in map(json.loads, file.read_text("utf-8").splitlines())
    ]
    transcript = server.home / "transcript.jsonl"
    transcript.write_text("\n".join(lines))
    started = time.monotonic()
    follow(client, send(client, transcript))
    print(f"Import: {len(lines) / (time.monotonic() - started):.0f} messages a second")
    print(f"Reflection: {len(lines) / wait_until_settled(client):.0f} messages a second, of {len(lines)}")
    found = {status: every_memory(client, status) for status in ("accepted", "pending", "superseded")}
    print({status: len(memories) for status, memories in found.items()})
    print(dict(Counter(memory["kind"] for memory in found["accepted"])))
    by_id = {memory["id"]: memory for memories in found.values() for memory in memories}
    for memory in found["superseded"]:
        print(f"Superseded: {memory['text']} -> {by_id[memory['superseded_by']]['text']}")
    in_order = sorted(found["accepted"], key=lambda memory: memory["text"])
    for memory in random.Random(0).sample(in_order, min(options.sample, len(in_order))):
        print(f"{memory['kind']}, {memory['speaker']}: {memory['text']}")


def growth(server: Server, options: argparse.Namespace) -> None:
    client, chance = server.add_user("writer"), random.Random(0)

    def write() -> httpx.Response:
        thing, other = ("".join(chance.choices("bcdfgklmnprstaeiou", k=8)) for _ in range(2))
        text = chance.choice(PATTERNS).format(thing=thing, other=other, number=chance.randint(2, 99))
        return client.post("/memories", json={"text": text}).raise_for_status()

    written = 0
    for size in (100, options.memories):
        for _ in range(size - written):
            write()
        wait_until_settled(client)
        print(f"Writing among {size} memories: {time_requests(client, [write] * 100)}")
        written = size + 100


def main() -> None:
    parts = {"speed": speed, "growth": growth}
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("parts", nargs="+", choices=parts)
    parser.add_argument("--transcripts", type=Path, help="a folder of NAME.messages.jsonl, for `speed`")
    parser.add_argument("--files", type=int, help="use only so many of them")
    parser.add_argument("--sample", type=int, default=0, help="print so many of the memories, chosen at random")
    parser.add_argument("--memories", type=int, default=10_000, help="the larger space of `growth`")
    parser.add_argument("--port", type=int)
    options = parser.parse_args()
    if "speed" in options.parts and not options.transcripts:
        parser.error("speed needs --transcripts")
    with serve(port=options.port) as server:
        for name in options.parts:
            parts[name](server, options)


if __name__ == "__main__":
    main()
