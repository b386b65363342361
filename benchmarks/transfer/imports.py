"""Imports: counts on real exports, speed, peak memory, refusals, and resuming after a kill.

python -m benchmarks.transfer.imports [counts speed memory refusals resume] [--exports FOLDER] [--transcripts FOLDER]
"""

import argparse
import json
import os
import random
import subprocess
import tempfile
import time
import zipfile
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import httpx

from benchmarks.harness import DAYBOOK, Server, serve

MEGABYTE = 1_000_000
TEXT = (
    "the a we they should could kiln glaze invoice garden train Tuesday budget recipe flour meeting river ticket "
    "painted ordered moved checked delayed before after with without because new old green quiet early late"
)
WORDS = TEXT.split()


def sentence(chance: random.Random, words: int = 28) -> str:
    return " ".join(chance.choices(WORDS, k=words))


def conversations(size: int) -> Iterator[str]:
    """ChatGPT conversations of 200 kB. Each has 4 visible messages; the rest is web pages that a tool fetched."""
    chance = random.Random(size)
    pages = [sentence(chance, 1550) for _ in range(200)]
    roles = ["user", *["tool"] * 10, "assistant"] * 2
    written = 0
    while written < size:
        mapping = {}
        for index, role in enumerate(roles):
            text = chance.choice(pages) if role == "tool" else sentence(chance)
            content = {"content_type": "text", "parts": [text]}
            message = {"id": str(index), "author": {"role": role}, "create_time": 1.7e9 + index, "content": content}
            mapping[str(index)] = {"parent": str(index - 1), "message": message}
        record = json.dumps({"id": f"{size}-{written}", "mapping": mapping, "current_node": str(len(roles) - 1)})
        written += len(record)
        yield record


def write_export(path: Path, size: int) -> None:
    with path.open("w") as file:
        for index, conversation in enumerate(conversations(size)):
            file.write(("," if index else "[") + conversation)
        file.write("]")


def write_transcript(path: Path, count: int) -> None:
    chance = random.Random(count)
    said = ({"conversation": f"c{index // 20}", "content": sentence(chance)} for index in range(count))
    path.write_text("".join(json.dumps(line) + "\n" for line in said))


def send(client: httpx.Client, path: Path) -> httpx.Response:
    with path.open("rb") as file:
        return client.post("/imports", files={"file": file})


def follow(client: httpx.Client, reply: httpx.Response) -> Any:
    upload = reply.raise_for_status().json()
    while not upload["finished_at"]:
        time.sleep(0.25)
        upload = client.get(f"/imports/{upload['id']}").raise_for_status().json()
    if upload["status"] != "done" or upload["errors"]:
        raise RuntimeError(f"The import went wrong: {upload}")
    return upload


def counts(server: Server, folder: Path, options: argparse.Namespace) -> None:
    client = server.add_user("counts")
    for path in sorted(options.exports.glob("*/conversations.json")) if options.exports else ():
        first, second = (follow(client, send(client, path))["counts"] for _ in range(2))
        print(f"{path.parent.name}: {first}; again: {second}")


def speed(server: Server, folder: Path, options: argparse.Namespace) -> None:
    path = folder / "speed.jsonl"
    if options.transcripts:
        with path.open("w") as file:
            for source in sorted(options.transcripts.glob("*.messages.jsonl")):
                for line in map(json.loads, source.read_text().splitlines()):
                    print(json.dumps(line | {"conversation": source.name + line["conversation"]}), file=file)
    else:
        write_transcript(path, 3000)
    client = server.add_user("speed")
    cpu, started = cpu_seconds(server), time.monotonic()
    messages = follow(client, send(client, path))["counts"]["messages"]
    seconds, cpu = time.monotonic() - started, cpu_seconds(server) - cpu
    print(
        f"{messages:,} messages from upload to done in {seconds:.1f} s: {messages / seconds:.0f} a second, and "
        f"{messages / cpu:.0f} for each CPU-second of the server. Embedder: {client.get('/status').json()['embedder']}"
    )


def cpu_seconds(server: Server) -> float:
    """Of the server's processes, and of their children that have ended. Linux only."""
    ticks = 0
    for pid in server.processes():
        if (stat := Path(f"/proc/{pid}/stat")).exists():
            ticks += sum(map(int, stat.read_text().rpartition(")")[2].split()[11:15]))
    return ticks / os.sysconf("SC_CLK_TCK")


def memory(server: Server, folder: Path, options: argparse.Namespace) -> None:
    """With the server stopped, the command's one process does all of the work."""
    server.add_user("memory")
    server.stop()
    peaks = []
    for megabytes in (50, 500):
        write_export(path := folder / "conversations.json", megabytes * MEGABYTE)
        command = [*DAYBOOK, "import", str(path), "--user", "memory"]
        with subprocess.Popen(command, env=server.env, stdout=subprocess.PIPE, text=True) as process:
            _pid, status, usage = os.wait4(process.pid, 0)
            report = process.communicate()[0].strip()
        if status:
            raise RuntimeError("The import failed.")
        peaks.append(usage.ru_maxrss)
        print(f"{megabytes} MB: peak {usage.ru_maxrss / 1024:.0f} MiB, {usage.ru_utime:.0f} CPU-seconds. {report}")
    print(f"Ratio of the peaks: {peaks[1] / peaks[0]:.2f}")
    server.start()


def refusals(server: Server, folder: Path, options: argparse.Namespace) -> None:
    with (
        zipfile.ZipFile(folder / "bomb.zip", "w", zipfile.ZIP_DEFLATED) as archive,
        archive.open("conversations.json", "w") as member,
    ):
        for _ in range(300):
            member.write(b" " * MEGABYTE)
    (folder / "noise.bin").write_bytes(random.Random(0).randbytes(10 * MEGABYTE))
    client = server.add_user("refusals")
    for name in ("bomb.zip", "noise.bin"):
        reply = send(client, folder / name)
        print(f"{name}: {reply.status_code} in {reply.elapsed.total_seconds():.2f} s. {reply.json()['message']}")


def resume(server: Server, folder: Path, options: argparse.Namespace) -> None:
    write_transcript(path := folder / "resume.jsonl", count := 4000)
    client = server.add_user("resume")
    reply = send(client, path)
    while not (before := client.get(f"/imports/{reply.json()['id']}").json()["counts"]["messages"]):
        time.sleep(0.05)
    workers = [pid for pid, command in server.processes().items() if command.endswith(" worker")]
    os.kill(workers[0], 9)
    upload = follow(client, reply)
    print(f"Worker killed at {before:,} of {count:,}: {upload['counts']['messages']:,} added, {upload['known']} twice.")


PARTS = {part.__name__: part for part in (counts, speed, refusals, resume, memory)}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", default=list(PARTS), help=", ".join(PARTS))
    parser.add_argument("--exports", type=Path, help="a folder of NAME/conversations.json")
    parser.add_argument("--transcripts", type=Path, help="a folder of NAME.messages.jsonl (default: generated text)")
    parser.add_argument("--port", type=int)
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder, serve(port=options.port) as server:
        for name in options.parts:
            PARTS[name](server, Path(folder), options)


if __name__ == "__main__":
    main()
