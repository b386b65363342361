"""This module finds what changed between two revisions, line by line."""

from collections import Counter
from dataclasses import dataclass
from difflib import SequenceMatcher
from typing import Literal

CONTEXT_LINES = 3
# Matching is cubic at worst, so a change that could take more is shown as all removed and all added.
MAX_MATCHED_LINES = 4000
MAX_COMPARISONS = 10_000_000


@dataclass(frozen=True)
class Line:
    kind: Literal["same", "removed", "added", "gap"]
    text: str  # Several lines, where a change was too large to match.


def compare(old: str, new: str) -> list[Line]:
    before, after = old.splitlines(), new.splitlines()
    start = max(shared_start(before, after) - CONTEXT_LINES, 0)
    before, after = before[start:], after[start:]
    end = max(shared_start(before[::-1], after[::-1]) - CONTEXT_LINES, 0)
    before, after = before[: len(before) - end], after[: len(after) - end]
    if not (matcher := _matcher(before, after)):
        return [Line("removed", "\n".join(before))] * bool(before) + [Line("added", "\n".join(after))] * bool(after)

    lines: list[Line] = []
    for group in matcher.get_grouped_opcodes(CONTEXT_LINES):
        if lines:
            lines.append(Line("gap", ""))
        for change, old_start, old_end, new_start, new_end in group:
            if change == "equal":
                lines += [Line("same", text) for text in before[old_start:old_end]]
            else:
                lines += [Line("removed", text) for text in before[old_start:old_end]]
                lines += [Line("added", text) for text in after[new_start:new_end]]
    return lines


def _matcher(before: list[str], after: list[str]) -> SequenceMatcher[str] | None:
    if len(before) + len(after) > MAX_MATCHED_LINES:
        return None
    # Each match that it finds may cost a look at every pair of equal lines. It passes over lines that are very common.
    counts = Counter(after)
    pairs = sum(count for line in before if (count := counts[line]) <= len(after) // 100 + 1 or len(after) < 200)
    return SequenceMatcher(None, before, after) if pairs * len(before) <= MAX_COMPARISONS else None


def shared_start(first: list[str], second: list[str]) -> int:
    differing = (n for n, (one, other) in enumerate(zip(first, second, strict=False)) if one != other)
    return next(differing, min(len(first), len(second)))
