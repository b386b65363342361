"""How long `daybook vault sync` takes on a generated vault: python -m benchmarks.transfer.vault [--notes 10000]

With --vault FOLDER, a copy of that folder is synced instead. Each time is that of the whole command. The embedder is
off, since vectors are made in the background and a sync doesn't wait for them.
"""

import argparse
import random
import resource
import shutil
import tempfile
import time
from pathlib import Path

from benchmarks.harness import Server, serve

SYLLABLES = ["ka", "mi", "to", "ra", "sen", "cha", "lo", "vi", "nu", "der", "pa", "shi", "gon", "el", "ba", "ur"]


def generate(folder: Path, count: int) -> None:
    """Notes of about a kilobyte, with front matter, tags and links."""
    chance = random.Random(0)
    words = ["".join(chance.choices(SYLLABLES, k=3)) for _ in range(3000)]
    for number in range(count):
        prose = "\n\n".join(" ".join(chance.choices(words, k=40)) + "." for _ in range(3))
        path = folder / f"area {number % 100}" / f"Note {number}.md"
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(
            f"---\ncreated: 2026-01-{number % 28 + 1:02}\nserial: {number}\ntags:\n  - topic-{number % 50}\n---\n"
            f"{prose}\n\nSee [[Note {chance.randrange(count)}]]. #inline-{number % 7}\n"
        )


def snapshot(folder: Path) -> dict[Path, tuple[bytes, int]]:
    return {path: (path.read_bytes(), path.stat().st_mtime_ns) for path in folder.rglob("*") if path.is_file()}


def measure(server: Server, label: str, folder: Path) -> None:
    def cpu() -> float:
        usage = resource.getrusage(resource.RUSAGE_CHILDREN)
        return usage.ru_utime + usage.ru_stime

    before, started, used = snapshot(folder), time.perf_counter(), cpu()
    output = server.run("vault", "sync", folder, "--user", "alice").stdout
    seconds, used = time.perf_counter() - started, cpu() - used
    touched = {path for path, _state in before.items() ^ snapshot(folder).items()}
    print(f"{label:<16}{seconds:7.1f} s {used:7.1f} CPU-s  {len(touched)} files touched.  {output.splitlines()[-1]}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--notes", type=int, default=10_000)
    parser.add_argument("--vault", type=Path)
    parser.add_argument("--port", type=int)
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch, serve(env={"DAYBOOK_EMBEDDER": "none"}, port=options.port) as server:
        server.add_user("alice")
        folder = Path(scratch) / "vault"
        measure(server, "empty folder", folder)
        if options.vault:
            shutil.copytree(options.vault, folder, dirs_exist_ok=True, copy_function=shutil.copyfile)
        else:
            generate(folder, options.notes)
        measure(server, "first sync", folder)
        measure(server, "unchanged", folder)
        for path in sorted(folder.rglob("*.md"))[:10]:
            path.write_bytes(path.read_bytes() + b"\nOne more line.\n")
        measure(server, "10 files edited", folder)


if __name__ == "__main__":
    main()
