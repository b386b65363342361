"""An evidence pack as text. Every line of an excerpt is marked, so none can pose as a hit of its own."""

import json
import re
from collections.abc import Iterator
from typing import Any

# They could move a terminal's cursor, or turn its text round.
_CONTROLS = re.compile("[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069]")


def render(pack: dict[str, Any], *, as_json: bool, names_only: bool) -> str:
    if as_json:
        return json.dumps(pack, ensure_ascii=False, indent=2) + "\n"
    if plan := pack["plan"]:
        lines = [f"{name}: {plan[name]}" for name in ("candidates", "skipped", "bytes", "requests")]
        lines += ["prompt:", *_quoted(plan["prompt"], "  ")]
    elif names_only:
        lines = list(dict.fromkeys(hit["path"] or hit["source_id"] or hit["id"] for hit in pack["hits"]))
    else:
        lines = [line for hit in pack["hits"] for line in _hit(hit)]
    return "".join(_CONTROLS.sub(" ", line) + "\n" for line in lines)


def remarks(pack: dict[str, Any]) -> str:
    summary = pack["summary"]
    if pack["plan"]:
        return f"This is a plan for the judge {summary['judge']}. Nothing was spent."
    counts = f"{summary['matched']} matched, {summary['evaluated']} judged, {summary['skipped']} skipped"
    ending = (
        f"{pack['stop_reason']}: {counts}; judge {summary['judge']}; round {summary['rounds']} of run {pack['run']}"
    )
    return "\n".join([ending, *pack["gaps"]])


def _hit(hit: dict[str, Any]) -> Iterator[str]:
    yield _heading(hit)
    yield from _quoted(hit["excerpt"], "  ")
    if proposal := hit["proposal"]:
        yield f"  answers: {proposal['source_id'] or proposal['id']}"
        yield from _quoted(proposal["excerpt"], "    ")
    for later in hit["later"]:
        yield f"  later: {_heading(later)}"
        yield from _quoted(later["excerpt"], "    ")


def _heading(hit: dict[str, Any]) -> str:
    if hit["lines"] and hit["path"]:
        place = f"{hit['path']}:{hit['lines'][0]}-{hit['lines'][1]}"
        place += "" if hit["id"].startswith(f"{hit['path']}:") else f" {hit['id']}"
    else:
        place = f"{hit['origin']} {hit['path'] or hit['source_id'] or hit['id']}"
    scores = " ".join(f"{name}={score:.2f}" for name, score in {"score": hit["score"], **hit["checks"]}.items())
    weaker = "weaker than its source" if hit["weaker_than_source"] else None
    return "  ".join(filter(None, [place, hit["at"], hit["speaker"] or hit["role"], hit["nature"], scores, weaker]))


def _quoted(text: str, indent: str) -> list[str]:
    return [f"{indent}| {line}" for line in text.splitlines()]
