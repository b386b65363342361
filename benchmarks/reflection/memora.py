"""Measures, on Memora's weeks of conversation, what is caught and whether it ends when it should."""

import json
import time
from datetime import UTC, datetime, timedelta
from pathlib import Path

import httpx

from benchmarks.reflection.outcomes import Record, Tally, listed
from benchmarks.search.retrieval import import_messages
from memory.language.terms import keywords

_LIVE = ("accepted", "open")


def read(path: Path) -> list[Record]:
    return [json.loads(line) for line in path.read_text("utf-8-sig").splitlines() if line.strip()]


def measure(client: httpx.Client, transcript: Path, tally: Tally) -> tuple[int, float]:
    """Returns the number of messages, and the seconds from the end of their import until all work had settled."""
    persona, messages = transcript.name.partition(".")[0], read(transcript)
    times = [datetime.fromisoformat(message["at"]) for message in messages]
    shift = datetime.now(UTC).date() - timedelta(days=1) - max(times).date()
    moved = {message["id"]: at + shift for message, at in zip(messages, times, strict=True)}
    started = time.monotonic()
    importing = import_messages(client, [message | {"at": moved[message["id"]].isoformat()} for message in messages])
    seconds = time.monotonic() - started - importing

    kept = listed(client, "/memories", "accepted", "superseded", "trashed", "pending")
    kept += listed(client, "/signals", "open", "done", "cancelled", "trashed")
    quoting: dict[datetime, list[Record]] = {}
    for row in kept:
        for source in row["sources"]:
            quoting.setdefault(datetime.fromisoformat(source["at"]), []).append(row)
    texts = {message["id"]: message["content"] for message in messages}
    *facts, small_talk = read(transcript.with_name(f"{persona}.facts.jsonl"))
    for place, fact in enumerate(facts):
        rows = [row for said in fact["said"] for row in quoting.get(moved[said], []) if row["status"] != "pending"]
        rows = [row for row in rows if _names(row["text"], fact["value"])]
        case = fact["value"], [texts[each] for each in fact["said"][:1] + fact["ended_by"][:1]]
        tally.add("Facts caught", persona[:2], bool(rows), is_good=True, case=case)
        holds = any(row["status"] in _LIVE for row in rows)
        returns = any(later["value"] == fact["value"] for later in facts[place + 1 :])
        if rows and not fact["ended_by"]:
            tally.add("Wrongly ended", persona[:2], not holds, is_good=False, case=case)
        elif rows and not returns:
            measure = "Old tastes in force" if fact["topic"] == "preference" else "Finished tasks open"
            tally.add(measure, persona[:2], holds, is_good=False, case=(*case, [row["text"] for row in rows]))
    for said in small_talk["said"]:
        junk = [(row["status"], row["text"]) for row in quoting.get(moved[said], [])]
        tally.add("Junk", persona[:2], bool(junk), is_good=False, case=junk)
    return len(messages), seconds


def _names(text: str, value: str) -> bool:
    """Half of the value's words will do, since people don't use the script's own wording."""
    wanted = set(keywords(value.replace("_", " ")))
    return 2 * len(wanted & set(keywords(text))) >= len(wanted)
