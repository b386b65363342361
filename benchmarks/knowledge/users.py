"""Replays six months of a simulated user's rounds, and scores what recall gives for their questions."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from decimal import Decimal
from pathlib import Path
from xml.etree import ElementTree

import httpx

from benchmarks.reflection.outcomes import Tally
from memory.language.folding import fold

TOKENS = 2000


@dataclass(frozen=True)
class Question:
    sort: str
    text: str
    needs: list[str]
    outdated: list[str]
    sum: str


def replay(client: httpx.Client, path: Path) -> None:
    noon = datetime.now(UTC).replace(hour=12, minute=0, second=0, microsecond=0)
    at, conversation, asked = noon, "", ""
    for number, line in enumerate(path.read_text("utf-8").splitlines()):
        if line.startswith("= "):
            days, conversation = line[2:].split(maxsplit=1)
            at = noon - timedelta(days=int(days)) + timedelta(minutes=number)
        elif line.startswith("U: "):
            asked = line[3:]
        elif line.startswith("A: "):
            said = (("user", asked), ("assistant", line[3:]))
            messages = [{"role": role, "content": text.replace("\\n", "\n")} for role, text in said]
            at += timedelta(minutes=1)
            body = {"conversation": conversation, "at": at.isoformat(), "messages": messages}
            client.post("/rounds", json=body).raise_for_status()


def questions(path: Path) -> Iterator[Question]:
    for line in path.read_text("utf-8").splitlines():
        if line.startswith("? "):
            sort, text, *rest = (part.strip() for part in line[2:].split("|"))
            given = {name: value.strip() for name, _, value in (part.partition(":") for part in rest)}
            needs, outdated = (
                [each.strip() for each in given.get(name, "").split(";") if each.strip()]
                for name in ("needs", "outdated")
            )
            yield Question(sort, text, needs, outdated, given.get("sum", ""))


def ask(client: httpx.Client, path: Path, tally: Tally) -> None:
    language = path.stem[:2]
    for question in questions(path):
        reply = client.post("/recall", json={"query": question.text, "max_tokens": TOKENS}).raise_for_status().json()
        case = f"{path.stem} {question}\n{reply['text']}"
        if question.sort == "never":
            tally.add("Never mentioned: given nothing", language, not reply["items"], is_good=True, case=case)
            continue
        recalled = ElementTree.fromstring(reply["text"] or "<recall/>")
        given, current = fold(" ".join(_words(recalled))), fold(" ".join(_words(recalled, current=True)))
        has_all = all(any(fold(each) in given for each in (need, *need.split("/"))) for need in question.needs)
        is_right = has_all and not any(fold(each) in current for each in question.outdated)
        tally.add("All that it needs, nothing stale", language, is_right, is_good=True, case=case)
        tally.outcomes["  by sort of question"][question.sort].append(is_right)
        if question.sum:
            events = recalled.find("events")
            stated = {} if events is None else events.attrib
            is_exact = _figures(stated.get("total", "")) == _figures(question.sum)
            is_safe = is_exact or "partial" in stated or not stated.get("total")
            tally.outcomes["Sums that are right"][language].append(is_exact)
            tally.add("Sums right, partial or not given", language, is_safe, is_good=True, case=case)


def _words(element: ElementTree.Element, *, current: bool = False) -> Iterator[str]:
    """With `current`, it leaves out what is marked as outdated or doubted."""
    if current and element.attrib.keys() & {"outdated", "doubted"}:
        return
    yield from (element.text or "", element.get("about", ""))
    for child in element:
        yield from (*_words(child, current=current), child.tail or "")


def _figures(total: str) -> list[Decimal]:
    return [Decimal(figure) for figure in re.findall(r"\d+(?:\.\d+)?", total.replace(",", ""))]
