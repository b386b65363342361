"""A category's summary: its memories in force, most important first, up to a cap."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import datetime
from typing import NamedTuple
from uuid import UUID
from zoneinfo import ZoneInfo

from django.conf import settings
from django.db.models import Q, QuerySet, Window
from django.db.models.functions import Left, RowNumber

from memory.memories.importance import most_important_first
from memory.memories.models import Memory

MOST_MEMORIES = 100
_LONGEST = {Memory.Stage.ACTIVE.value: 2000, Memory.Stage.RECENT.value: 160}

IN_USE = Q(status=Memory.Status.ACCEPTED, stage__in=list(_LONGEST))
# A project's memories are recalled, never preloaded.
PRELOADED = Q(own=True, project=None)


class Line(NamedTuple):
    id: UUID  # The memory's.
    version: int
    stage: str
    at: datetime
    data_source: str
    text: str


@dataclass(frozen=True)
class Summary:
    id: UUID  # The category's.
    name: str
    text: str
    memories: Sequence[Line]


def summarise(memories: QuerySet[Memory], *, zone: ZoneInfo) -> list[Summary]:
    """One for each category that has any of these in force. By name, so that using a memory never reorders them."""
    order = most_important_first()
    ranked = memories.filter(IN_USE).annotate(place=Window(RowNumber(), partition_by="category_id", order_by=order))
    rows = ranked.filter(place__lte=MOST_MEMORIES).order_by("category__name", "place")
    shown = Left("text", max(_LONGEST.values()) + 1)
    lines: dict[tuple[UUID, str], list[Line]] = defaultdict(list)
    for row in rows.values_list("category_id", "category__name", "id", "version", "stage", "at", "data_source", shown):
        lines[row[:2]].append(Line(*row[2:]))
    summaries = []
    for (category_id, name), candidates in lines.items():
        texts = list(_up_to_the_cap(candidates, zone))
        summaries.append(Summary(category_id, name, "\n".join(texts), candidates[: len(texts)]))
    return summaries


def _up_to_the_cap(lines: Sequence[Line], zone: ZoneInfo) -> Iterator[str]:
    spent = 0
    for line in lines:
        words, longest = " ".join(line.text.split()), _LONGEST[line.stage]
        said = ", ".join(filter(None, [line.at.astimezone(zone).date().isoformat(), line.data_source]))
        text = f"- {words[:longest]}{'…' if words[longest:] else ''} ({said})"
        if spent and spent + len(text) > settings.DAYBOOK_CATEGORY_SUMMARY_CHARACTERS:
            return
        spent += len(text) + 1
        yield text
