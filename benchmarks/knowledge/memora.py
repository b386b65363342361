"""Measures Memora's evidence before and after its rounds are deleted, and the size of what was learned."""

from collections import defaultdict
from dataclasses import dataclass, field
from datetime import UTC, datetime, timedelta
from pathlib import Path
from statistics import mean

import httpx

from benchmarks.harness import wait_until_settled
from benchmarks.reflection.memora import read
from benchmarks.reflection.outcomes import Record, listed
from memory.language.tokens import count_tokens

TOKENS = 2000


@dataclass
class Week:
    client: httpx.Client
    path: Path
    messages: list[Record] = field(default_factory=list)
    quoting: dict[str, set[str]] = field(default_factory=dict)  # The messages that each thing learned quotes.
    learned_tokens: int = 0
    _said_at: dict[datetime, list[str]] = field(default_factory=dict)

    def record(self) -> None:
        """The week is moved so that it ended yesterday. It goes in as live rounds."""
        self.messages = read(self.path)
        last = max(datetime.fromisoformat(each["at"]) for each in self.messages).date()
        shift = datetime.now(UTC).date() - timedelta(days=1) - last
        rounds: list[Record] = []
        for each in self.messages:
            if not rounds or each["role"] == "user" or rounds[-1]["conversation"] != each["conversation"]:
                at = datetime.fromisoformat(each["at"]) + shift
                rounds.append({"conversation": each["conversation"], "at": at.isoformat(), "messages": []})
            rounds[-1]["messages"].append({name: each[name] for name in ("id", "role", "content")})
        for round_ in rounds:
            self.client.post("/rounds", json=round_).raise_for_status()
            said = [each["id"] for each in round_["messages"] if each["role"] == "user"]
            self._said_at[datetime.fromisoformat(round_["at"])] = said

    def read_learned(self) -> None:
        wait_until_settled(self.client)
        rows = listed(self.client, "/memories", "accepted", "superseded", "pending")
        rows += listed(self.client, "/signals", "open", "done", "cancelled")
        for row in rows:
            times = [datetime.fromisoformat(each["at"]) for each in row["sources"] if not each.get("is_context")]
            self.quoting[row["id"]] = {said for at in times for said in self._said_at.get(at, ())}
        episodes = self.client.get("/episodes?limit=500").raise_for_status().json()["results"]
        self.learned_tokens = sum(count_tokens(each["text"]) for each in (*rows, *episodes))
        profile = self.client.get("/profile").raise_for_status().json()
        for line in (*profile["explicit"], *profile["preferences"]):
            self.quoting[line["id"]] = {said for each in line["memories"] for said in self.quoting.get(each, ())}

    def evidence(self, shares: dict[str, list[float]], faults: list[str]) -> None:
        texts = {each["id"]: each["content"] for each in self.messages}
        for asked in read(self.path.with_name(self.path.name.replace("messages", "questions"))):
            reply = self.client.post("/context", json={"query": asked["question"], "max_tokens": TOKENS})
            items = reply.raise_for_status().json()["items"]
            given = {said for item in items for said in self.quoting.get(item["id"], {item["source_id"]})}
            missed = [group for group in asked["gold"] if given.isdisjoint(group)]
            shares[asked["category"]].append(1 - len(missed) / len(asked["gold"]))
            faults += [f"{self.path.name[:2]} {asked['question']}: {texts[group[0]]}" for group in missed]


def report_evidence(title: str, weeks: list[Week], *, errors: bool) -> None:
    shares: dict[str, list[float]] = defaultdict(list)
    faults: list[str] = []
    for week in weeks:
        week.evidence(shares, faults)
    figures = ", ".join(f"{category} {mean(found):.2f} ({len(found)} questions)" for category, found in shares.items())
    print(f"Memora's evidence {title}: {figures}", *(faults if errors else ()), sep="\n", flush=True)


def report_size(weeks: list[Week]) -> None:
    said = sum(count_tokens(each["content"]) for week in weeks for each in week.messages)
    print(f"Learned from Memora: {sum(week.learned_tokens for week in weeks) / said:.1%} of its {said:,} tokens")
