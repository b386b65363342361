"""Scores how memories are linked to people and things."""

from collections import Counter
from collections.abc import Callable, Iterator
from datetime import UTC, datetime, timedelta
from pathlib import Path
from uuid import uuid4

import httpx

from benchmarks.harness import wait_until_settled
from benchmarks.reflection.outcomes import Record, Tally
from memory.language.folding import fold

# A statement, and the words for each thing that it names, by that thing's id.
Statement = tuple[str, dict[str, str]]


def measure(client_for: Callable[[str], httpx.Client], path: Path, tally: Tally) -> None:
    """Each entity stands for the one labelled thing that it shares most statements with, and no two for the same."""
    users = [(language, statements, client_for(uuid4().hex)) for language, statements in _users(path)]
    written = [
        [_write(client, text, place) for place, (text, _) in enumerate(statements)] for _, statements, client in users
    ]
    for (language, statements, client), ids in zip(users, written, strict=True):
        wait_until_settled(client)
        entities = {each["id"]: each for each in client.get("/entities?limit=500").raise_for_status().json()["results"]}
        links = [client.get(f"/memories/{each}").raise_for_status().json()["about"] for each in ids]
        stands_for = _paired(statements, links, entities)
        for (text, labelled), linked in zip(statements, links, strict=True):
            found = {stands_for.get(entity) for entity in linked}
            case = text, [entities[entity]["aliases"] for entity in linked]
            for entity in linked:
                tally.add("Links: precision", language, stands_for.get(entity) in labelled, is_good=True, case=case)
            for thing in labelled:
                tally.add("Links: recall", language, thing in found, is_good=True, case=(thing, *case))


def _users(path: Path) -> Iterator[tuple[str, list[Statement]]]:
    for block in f"\n{path.read_text('utf-8')}".split("\n@ ")[1:]:
        language, *lines = filter(str.strip, block.splitlines())
        statements = []
        for text, _, labels in (line.rpartition("|") for line in lines):
            pairs = (label.partition(":") for label in labels.split(";") if label.strip())
            statements.append((text.strip(), {thing.strip(): words.strip() for thing, _, words in pairs}))
        yield language.strip(), statements


def _write(client: httpx.Client, text: str, place: int) -> str:
    at = datetime.now(UTC) - timedelta(days=100 - place)
    return str(client.post("/memories", json={"text": text, "at": at.isoformat()}).raise_for_status().json()["id"])


def _paired(statements: list[Statement], links: list[list[str]], entities: dict[str, Record]) -> dict[str, str]:
    shared: Counter[tuple[str, str]] = Counter()
    for (_text, labelled), linked in zip(statements, links, strict=True):
        for entity in linked:
            aliases = [fold(alias) for alias in entities[entity]["aliases"]]
            named = (
                thing for thing, words in labelled.items() if any(a in fold(words) or fold(words) in a for a in aliases)
            )
            shared.update((entity, thing) for thing in named)
    stands_for: dict[str, str] = {}
    for (entity, thing), _count in shared.most_common():
        if entity not in stands_for and thing not in stands_for.values():
            stands_for[entity] = thing
    return stands_for
