"""Reads the later words that may have ended a memory, and writes them out for an agent."""

from collections import defaultdict
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from datetime import date, datetime
from typing import Any
from uuid import UUID
from zoneinfo import ZoneInfo

from django.db.models import JSONField, QuerySet
from django.db.models.expressions import RawSQL

from memory.core import sql
from memory.memories.models import Memory

LONGEST_QUOTE = 300

# This is a value for a row of `memory_memory`. Words that are older than the memory doubt it by being said again.
_DOUBT = """(
    SELECT jsonb_build_object(
        'quote', coalesce(said.quote, later.text),
        'whole', CASE WHEN EXISTS (
            SELECT FROM memory_memorysource WHERE memory_id = later.id AND is_context
        ) THEN later.text END,
        'at', moment.at,
        'said_at', memory_memory.at,
        'withheld', category.muted OR later.status = 'pending' AND coalesce(app.hold_for_review, space.hold_for_review)
    )
    FROM memory_memory later
    JOIN memory_category category ON category.id = later.category_id
    JOIN memory_space space ON space.id = later.space_id
    LEFT JOIN memory_application app ON app.id = space.application_id
    LEFT JOIN LATERAL (
        SELECT quote FROM memory_memorysource WHERE memory_id = later.id AND NOT is_context
          AND NOT EXISTS (SELECT FROM memory_memorychange WHERE memory_id = later.id AND text <> later.text)
        ORDER BY at < memory_memory.at, at, created_at LIMIT 1
    ) said ON true, LATERAL (
        SELECT CASE WHEN later.at < memory_memory.at THEN coalesce(later.restated_at, later.at) ELSE later.at END
    ) moment(at)
    WHERE later.id = {later} AND later.space_id = memory_memory.space_id
      AND moment.at <= coalesce({as_of}::timestamptz, 'infinity')
)"""
_OF_A_ROW = _DOUBT.format(later="memory_memory.doubted_by_id", as_of="%s")
_LATER = "coalesce(memory_memory.doubted_by_id, memory_memory.superseded_by_id)"
_OF_SOME = f"""
    SELECT id, distilled_into_id, {_DOUBT.format(later=_LATER, as_of="%(as_of)s")} FROM memory_memory
    WHERE (id = ANY(%(ids)s) OR distilled_into_id = ANY(%(ids)s))
      AND (doubted_by_id IS NOT NULL OR %(ended_too)s AND superseded_by_id IS NOT NULL)
    ORDER BY at, id
"""


@dataclass(frozen=True)
class Doubt:
    quote: str
    whole: str  # The quote, or the statement made of it if it is a short answer, which says little alone.
    at: datetime
    said_at: datetime  # When the doubted memory was said.
    withheld: bool  # The words are muted or held for review, so no agent gets them unasked.

    @property
    def quote_for_agents(self) -> str | None:
        return None if self.withheld else self.quote


def with_doubts(memories: QuerySet[Memory], *, as_of: datetime | None = None) -> QuerySet[Memory]:
    """Adds `later_words`, with which `doubt_of` needs no query."""
    return memories.annotate(later_words=RawSQL(_OF_A_ROW, [as_of], JSONField()))


def doubt_of(memory: Memory) -> Doubt | None:
    if not memory.doubted_by_id:
        return None
    row = memory if "later_words" in vars(memory) else with_doubts(Memory.objects.filter(id=memory.id)).first()
    return _doubt(found) if row and (found := vars(row)["later_words"]) else None


def read(
    memory_ids: Collection[UUID], *, as_of: datetime | None = None, ended_too: bool = False
) -> dict[UUID, tuple[Doubt, ...]]:
    """The caller has checked that the memories may be read. A Dream result has the doubts of its sources too."""
    if not memory_ids:
        return {}
    found: dict[UUID, tuple[Doubt, ...]] = defaultdict(tuple)
    values = {"ids": list(memory_ids), "as_of": as_of, "ended_too": ended_too}
    for memory_id, result_id, fields in sql.fetch(_OF_SOME, values):
        for holder in filter(None, (memory_id, result_id)) if fields else ():
            found[holder] += (_doubt(fields),)
    return dict(found)


def latest(doubts: Sequence[Doubt]) -> Doubt | None:
    return max(doubts, key=lambda doubt: doubt.at, default=None)


def remark(doubts: Sequence[Doubt], zone: ZoneInfo, *, dated: date | None = None) -> str:
    """Returns plain text, on one line, to follow a memory. `dated` is the day that the memory is shown with."""
    return "".join(dict.fromkeys(_remark(doubt, zone, dated) for doubt in doubts))


def _remark(doubt: Doubt, zone: ZoneInfo, dated: date | None) -> str:
    said, later = (moment.astimezone(zone).date() for moment in (doubt.said_at, doubt.at))
    words = " ".join(doubt.whole.split())
    quoted = "" if doubt.withheld else f': "{words[:LONGEST_QUOTE]}{"…" if words[LONGEST_QUOTE:] else ""}"'
    return f" [{'' if said == dated else f'said {said}; '}later words of {later} may have changed this{quoted}]"


def _doubt(fields: dict[str, Any]) -> Doubt:
    at, said_at = (datetime.fromisoformat(fields[name]) for name in ("at", "said_at"))
    return Doubt(fields["quote"], fields["whole"] or fields["quote"], at, said_at, fields["withheld"])
