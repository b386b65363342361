"""How much built-in extraction finds, how much junk it keeps, and how fast it is.

python -m benchmarks.reflection.extraction FOLDER... [--conversations FOLDER [--sample 50]]

A folder holds JSON Lines files. Each line has `text`, `lang`, and the acceptable kinds of `memory` and `signal`: an
empty list allows none, "none" in a list makes finding one optional, and null isn't judged. A message counts as found
only when no memory or signal of it has another kind. Set DAYBOOK_EXTRACTION_ENCODER=none to go without the reader.
"""

import argparse
import json
import os
import random
import time
from collections import defaultdict
from datetime import UTC, datetime
from itertools import groupby
from pathlib import Path
from typing import Any

import django

from reflection.extraction.candidates import CONFIDENT, Brief, Extraction, Utterance

MIN_FOUND = 0.80
MAX_JUNK = 0.05
SAID_AT = datetime(2026, 1, 7, 10, tzinfo=UTC)


def extract(messages: list[Utterance]) -> Extraction:
    from reflection.extraction.services import extract_built_in

    return extract_built_in(messages, Brief(zone=UTC))


def read(path: Path) -> list[dict[str, Any]]:
    return [json.loads(line) for line in path.read_text(encoding="utf-8-sig").split("\n") if line.strip()]


def judge(case: dict[str, Any]) -> dict[str, bool]:
    """The figures that this case counts towards, and whether it adds to each."""
    found = extract([Utterance(role="user", text=case["text"], at=SAID_AT)])
    kinds = {"memory": {each.kind for each in found.memories}, "signal": {each.kind for each in found.signals}}
    judged = {name: set(case[name]) for name in kinds if case[name] is not None}
    if not any(judged.values()):
        return {"junk": any(kinds[name] for name in judged)}
    acceptable = all(kinds[name] <= allowed for name, allowed in judged.items())
    return {
        name: acceptable and bool(kinds[name]) for name, allowed in judged.items() if allowed and "none" not in allowed
    }


def measure(folder: Path) -> bool:
    outcomes: dict[tuple[str, str], list[bool]] = defaultdict(list)
    for path in sorted(folder.glob("*.jsonl")):
        for case in read(path):
            for figure, counts in judge(case).items():
                outcomes[case["lang"], figure].append(counts)
    if not outcomes:
        raise SystemExit(f"{folder} holds no cases.")
    print(folder)
    met = True
    for (language, figure), results in sorted(outcomes.items()):
        share = sum(results) / len(results)
        passes = share <= MAX_JUNK if figure == "junk" else share >= MIN_FOUND
        print(
            f"  {language} {figure:6} {sum(results):3} of {len(results):3} {share:6.1%}{'' if passes else '  missed'}"
        )
        met = met and passes
    return met


def measure_conversations(folder: Path, *, sample: int, seed: int) -> None:
    rows = [(path, row) for path in sorted(folder.glob("*.messages.jsonl")) for row in read(path)]
    conversations = [
        [
            Utterance(
                role=row["role"], text=row["content"], at=datetime.fromisoformat(row["at"]), speaker=row["speaker"]
            )
            for _, row in group
        ]
        for _, group in groupby(rows, lambda entry: (entry[0], entry[1]["conversation"]))
    ]
    started = time.process_time()
    found = [extract(messages) for messages in conversations]
    seconds = time.process_time() - started
    memories = [memory for each in found for memory in each.memories]
    confident = sum(memory.confidence >= CONFIDENT for memory in memories)
    print(f"{len(rows)} messages, {len(rows) / seconds:.0f} a second of CPU time")
    print(f"{len(memories)} memories ({confident} confident), {sum(len(each.signals) for each in found)} signals")
    for memory in random.Random(seed).sample(memories, min(sample, len(memories))):
        print(f"  {memory.confidence:.2f} {memory.kind:10} {memory.text}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folders", type=Path, nargs="*")
    parser.add_argument("--conversations", type=Path, help="a folder of transcripts, named *.messages.jsonl")
    parser.add_argument("--sample", type=int, default=0, help="print this many of their memories")
    parser.add_argument("--seed", type=int, default=0)
    options = parser.parse_args()
    os.environ.setdefault("DJANGO_SETTINGS_MODULE", "config.settings")
    django.setup()
    from reflection.reader import loading

    loading.prepare(print)
    print("With the reader" if loading.get() else "Without the reader")
    met = [measure(folder) for folder in options.folders]
    if options.conversations:
        measure_conversations(options.conversations, sample=options.sample, seed=options.seed)
    raise SystemExit(0 if all(met) else 1)


if __name__ == "__main__":
    main()
