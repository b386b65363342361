"""Reads retrieval sets: a folder of `<group>.messages.jsonl` and `<group>.questions.jsonl` for each set."""

import json
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

Record = dict[str, Any]


@dataclass(frozen=True)
class Group:
    """Messages that are searched on their own, and questions whose `gold` lists the ids of their evidence."""

    set: str
    name: str
    path: Path
    messages: list[Record]
    questions: list[Record]

    @property
    def has_speakers(self) -> bool:
        return len({message.get("speaker") for message in self.messages}) > 1


def read_groups(folder: Path) -> list[Group]:
    groups = []
    for path in sorted(folder.glob("**/*.messages.jsonl")):
        name = path.name.removesuffix(".messages.jsonl")
        groups.append(
            Group(path.parent.name, name, path, _read(path), _read(path.with_name(f"{name}.questions.jsonl")))
        )
    if not groups:
        raise SystemExit(f"{folder} holds no *.messages.jsonl.")
    return groups


def recall(gold: Sequence[str], found: Iterable[str]) -> float:
    return len(set(gold) & set(found)) / len(set(gold))


def _read(path: Path) -> list[Record]:
    return [json.loads(line) for line in path.read_text("utf-8").split("\n") if line]
