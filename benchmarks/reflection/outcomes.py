"""What the benchmarks of changes share: reading a user's memories and signals, and counting outcomes."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any

import httpx

Record = dict[str, Any]


@dataclass
class Tally:
    """Holds, by measure and then by language or persona, whether each case counted."""

    outcomes: dict[str, dict[str, list[bool]]] = field(default_factory=lambda: defaultdict(lambda: defaultdict(list)))
    faults: list[str] = field(default_factory=list)

    def add(self, measure: str, group: str, counts: bool, *, is_good: bool, case: object) -> None:
        self.outcomes[measure][group].append(counts)
        if counts != is_good:
            self.faults.append(f"{measure}: {case}")

    def share(self, measure: str) -> float:
        found = [each for group in self.outcomes[measure].values() for each in group]
        return sum(found) / len(found)

    def lines(self) -> Iterator[str]:
        for measure, groups in self.outcomes.items():
            parts = ", ".join(f"{name} {sum(found)}/{len(found)}" for name, found in sorted(groups.items()))
            yield f"  {measure:32} {self.share(measure):6.1%}   {parts}"


def listed(client: httpx.Client, path: str, *statuses: str) -> list[Record]:
    rows = []
    for status in statuses:
        page: Record = {"next": f"{path}?status={status}&limit=100"}
        while page["next"]:
            page = client.get(page["next"]).raise_for_status().json()
            rows += page["results"]
    return rows
