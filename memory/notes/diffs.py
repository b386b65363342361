"""What changed between two revisions, line by line."""

from dataclasses import dataclass
from difflib import SequenceMatcher
from typing import Literal

CONTEXT_LINES = 3
# Matching is quadratic at worst, so a larger change is shown as all removed and all added.
MAX_MATCHED_LINES = 4000


@dataclass(frozen=True)
class Line:
    kind: Literal["same", "removed", "added", "gap"]
    text: str


def compare(old: str, new: str) -> list[Line]:
    before, after = old.splitlines(), new.splitlines()
    start = max(_shared_start(before, after) - CONTEXT_LINES, 0)
    before, after = before[start:], after[start:]
    end = max(_shared_start(before[::-1], after[::-1]) - CONTEXT_LINES, 0)
    before, after = before[: len(before) - end], after[: len(after) - end]
    if len(before) + len(after) > MAX_MATCHED_LINES:
        return [Line("removed", text) for text in before] + [Line("added", text) for text in after]

    lines: list[Line] = []
    for group in SequenceMatcher(None, before, after).get_grouped_opcodes(CONTEXT_LINES):
        if lines:
            lines.append(Line("gap", ""))
        for change, old_start, old_end, new_start, new_end in group:
            if change == "equal":
                lines += [Line("same", text) for text in before[old_start:old_end]]
            else:
                lines += [Line("removed", text) for text in before[old_start:old_end]]
                lines += [Line("added", text) for text in after[new_start:new_end]]
    return lines


def _shared_start(first: list[str], second: list[str]) -> int:
    differing = (n for n, (one, other) in enumerate(zip(first, second, strict=False)) if one != other)
    return next(differing, min(len(first), len(second)))
