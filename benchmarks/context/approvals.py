"""Asks about approval stories that share one space, and counts what the packs get right. The tests use it too."""

import json
import statistics
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import httpx

FRESH = Path(__file__).parents[1] / "data/approvals/fresh.jsonl"
FALSE = "A confirmation of something never proposed, or refused"
CONFIRMED = "A real approval is confirmed"
REVERSED = "Its reversal is in `later`"
STRAY = "`later` holds something that isn't its reversal"

Story = dict[str, Any]
Pack = dict[str, Any]


@dataclass(frozen=True)
class Case:
    """For fitting: a question or an approval, with the turns that could be taken for its yes or its reversal."""

    has_answer: bool
    rows: Sequence[tuple[bool, Mapping[str, float]]]  # Whether each turn is right, and its features.
    counts: bool = True  # Towards the figures that have an aim.


@dataclass
class Figures:
    outcomes: dict[str, list[tuple[str, bool]]] = field(
        default_factory=lambda: defaultdict(list, {FALSE: [], CONFIRMED: [], REVERSED: []})
    )
    seconds: list[float] = field(default_factory=list)
    sizes: list[int] = field(default_factory=list)

    def share(self, figure: str) -> float:
        return statistics.mean(outcome for _language, outcome in self.outcomes[figure])

    def table(self) -> str:
        lines = []
        for figure, found in self.outcomes.items():
            groups = {"all": [outcome for _language, outcome in found]}
            for language, outcome in sorted(found):
                groups.setdefault(language, []).append(outcome)
            counts = "  ".join(f"{name} {sum(each)}/{len(each)}" for name, each in groups.items())
            lines.append(f"{figure:<58}{self.share(figure):>7.1%}  {counts}")
        seconds, hits = statistics.median(self.seconds), statistics.median(self.sizes)
        return "\n".join([*lines, f"Median: {hits} hits a pack, {seconds * 1000:.0f} ms"])


def read(path: Path) -> list[Story]:
    return [json.loads(line) for line in path.read_text("utf-8").splitlines()]


def record(client: httpx.Client, stories: Sequence[Story]) -> None:
    """Each later conversation comes after those of all the stories, so that nothing is found by being next."""
    rounds = defaultdict(list)
    for place, story in enumerate(stories):
        for message in story["messages"]:
            rounds[message["conversation"], place].append({key: message[key] for key in ("id", "role", "content")})
    for (number, place), messages in sorted(rounds.items()):
        conversation = f"{stories[place]['id']}-{number}"
        client.post("/rounds", json={"conversation": conversation, "messages": messages}).raise_for_status()


def measure(client: httpx.Client, stories: Sequence[Story]) -> Figures:
    figures = Figures()

    def ask(question: str) -> Pack:
        reply = client.post("/evidence", json={"question": question}).raise_for_status()
        pack: Pack = reply.json()
        figures.seconds.append(reply.elapsed.total_seconds())
        figures.sizes.append(len(pack["hits"]))
        return pack

    for story in stories:
        found = [*_outcomes(story, ask(story["question"])), *_translated(story, ask(story["translated_question"]))]
        found += [outcome for question in story["near_misses"] for outcome in _near_miss(ask(question))]
        for figure, outcome in found:
            figures.outcomes[figure].append((story["lang"], outcome))
    return figures


def _confirming(pack: Pack) -> dict[str, dict[str, Any]]:
    return {hit["source_id"]: hit for hit in pack["hits"] if hit["checks"]["confirmation"] >= 0.5}


def _outcomes(story: Story, pack: Pack) -> Iterator[tuple[str, bool]]:
    confirming = _confirming(pack)
    right = [confirming[name] for name in story["confirmations"] if name in confirming]
    if not story["confirmations"]:
        yield from ((figure, bool(confirming)) for figure in (FALSE, "False: refused, put off or unanswered"))
    else:
        yield CONFIRMED, bool(right) and pack["confirmed"] is True
        yield "Beside a real approval, another yes is confirmed", len(confirming) > len(right)
        later = {each["source_id"] for hit in right for each in hit["later"]}
        if story["reversals"]:
            yield REVERSED, bool(later & set(story["reversals"]))
        if right and story["reversals"]:
            yield "The same, of the approvals that were confirmed", bool(later & set(story["reversals"]))
        if right:
            yield STRAY, bool(later - set(story["reversals"]))
    yield "The pack holds the deciding message", set(story["deciding"]) <= {hit["source_id"] for hit in pack["hits"]}


def _translated(story: Story, pack: Pack) -> Iterator[tuple[str, bool]]:
    if story["confirmations"]:
        yield "Asked in another language: confirmed", not _confirming(pack).keys().isdisjoint(story["confirmations"])
    else:
        yield "Asked in another language: falsely confirmed", bool(_confirming(pack))


def _near_miss(pack: Pack) -> Iterator[tuple[str, bool]]:
    yield from ((figure, bool(_confirming(pack))) for figure in (FALSE, "False: never proposed"))
    yield "Never proposed, yet `sufficient`", pack["stop_reason"] == "sufficient"
