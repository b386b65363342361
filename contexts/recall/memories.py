"""Recall shows each memory among its hits once, with its doubt, and a merged memory by the result of the merge."""

from collections import defaultdict
from collections.abc import Container, Iterable, Iterator, Sequence
from dataclasses import replace
from datetime import date
from uuid import UUID

from contexts.recall.excerpts import KNOWN, Excerpt
from memory.memories import doubts
from memory.memories.events import amount_of
from memory.memories.models import Memory
from memory.search.filters import Filters
from reflection.dream.stand_ins import stand_ins


def as_recalled(hits: Sequence[Excerpt], filters: Filters) -> list[Excerpt]:
    if not (ids := [hit.id for hit in hits if hit.kind == "memory"]):
        return list(hits)
    rows = list(Memory.objects.filter(id__in=ids).defer("lookup_keys"))
    events = {row.id: row for row in rows if row.happened_on}
    hits = [
        replace(hit, happened_on=event.happened_on, amount=amount_of(event)) if (event := events.get(hit.id)) else hit
        for hit in hits
    ]
    key_summaries = {row.id: row.summary for row in rows if row.stage == Memory.Stage.COMPRESSED}
    merged = [row.id for row in rows if row.distilled_into_id]
    results = stand_ins(merged) if merged else {}
    suspects = [row.id for row in rows if row.doubted_by_id or row.method == Memory.Method.DREAM]
    doubted = doubts.read([*suspects, *(result.id for result, _edited in results.values())], as_of=filters.as_of)
    shown: dict[UUID, Excerpt] = {}
    for hit in _without_copies(hits, {row.id: row.text for row in rows}, doubted):
        result, edited = results.get(hit.id, (None, False))
        if result and filters.covers(result.at):
            # Where the whole result doesn't fit, a cut could lose the very statement that matched.
            whole = replace(hit, id=result.id, text=result.text, at=result.at, version=result.version)
            shown.setdefault(
                result.id, replace(whole, shorter="" if edited else hit.text, doubts=doubted.get(result.id, ()))
            )
        elif not edited:
            shown.setdefault(
                hit.id, replace(hit, shorter=key_summaries.get(hit.id, ""), doubts=doubted.get(hit.id, hit.doubts))
            )
    return list(shown.values())


def as_excerpts(memories: Iterable[Memory], filters: Filters) -> list[Excerpt]:
    """Takes memories that were chosen without a search. One that had ended by `as_of` is marked as outdated."""
    rows = list(memories)
    doubted = doubts.read([row.id for row in rows if row.doubted_by_id], as_of=filters.as_of)
    return [
        Excerpt(
            *(row.id, "memory", KNOWN, row.space_id, row.text, row.at, row.version),
            speaker=row.speaker or None,
            data_source=row.data_source or None,
            outdated=row.ended_at is not None and row.ended_at <= (filters.as_of or row.ended_at),
            doubts=doubted.get(row.id, ()),
            is_own=row.own,
            happened_on=row.happened_on,
            amount=amount_of(row),
            ended_at=row.ended_at,
        )
        for row in rows
    ]


def _without_copies(hits: Sequence[Excerpt], texts: dict[UUID, str], doubted: Container[UUID]) -> Iterator[Excerpt]:
    """Whoever shared a memory can read both it and its copy, which has no data source and may differ in date."""
    sources: dict[tuple[str | None, str, date | None], set[str | None]] = defaultdict(set)
    for hit in hits:
        if hit.kind != "memory":
            yield hit
            continue
        given = sources[hit.speaker, texts.get(hit.id, hit.text), hit.happened_on]
        if not given or hit.id in doubted or (hit.data_source and not given & {None, hit.data_source}):
            yield hit
        given.add(hit.data_source)
