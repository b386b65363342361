"""Reads retrieval sets. A set is a folder, and a group is `<group>.questions.jsonl` with its messages or notes."""

import json
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

Record = dict[str, Any]


@dataclass(frozen=True)
class Group:
    """Texts that are searched on their own, and questions whose `gold` lists the ids of their evidence, if any."""

    set: str
    name: str
    messages: list[Record]
    notes: list[Record]
    questions: list[Record]
    weight: float = 1  # How much each question counts in fitting.
    unembedded: float = 0  # The share of its passages that still wait for their vectors.

    @property
    def has_speakers(self) -> bool:
        return len({message.get("speaker") for message in self.messages}) > 1

    @property
    def answerable(self) -> list[Record]:
        return [question for question in self.questions if question["gold"]]


def read_groups(folder: Path) -> list[Group]:
    groups = []
    for path in sorted(folder.glob("**/*.questions.jsonl")):
        name = path.name.removesuffix(".questions.jsonl")
        messages, notes = (path.with_name(f"{name}.{part}.jsonl") for part in ("messages", "notes"))
        groups.append(Group(path.parent.name, name, _read(messages), _read(notes), _read(path)))
    if not groups:
        raise SystemExit(f"{folder} holds no *.questions.jsonl.")
    return groups


def recall(gold: Sequence[str], found: Iterable[str]) -> float:
    return len(set(gold) & set(found)) / len(set(gold))


def _read(path: Path) -> list[Record]:
    return [json.loads(line) for line in path.read_text("utf-8").split("\n") if line] if path.exists() else []
