"""Each process ranks on its own copy of a space's index, which holds numbers and no text.

Every passage and removal records the transaction that wrote it, and a copy knows which transactions it has seen. So one
look at the database before each search tells whether the copy is current, and a search never misses a committed write.
"""

import threading
import time
from collections import OrderedDict
from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import timedelta
from typing import Any
from uuid import UUID

import numpy as np
from django.conf import settings
from django.db.models import QuerySet
from django.db.models.expressions import RawSQL
from django.db.models.functions import Coalesce
from django.utils import timezone

from memory.core import sql
from memory.identity.models import Space
from memory.index.models import Removal
from memory.jobs.definitions import Run
from memory.search.ranking import corpus as corpora
from memory.search.ranking import segment
from memory.search.ranking.corpus import Corpus
from memory.search.ranking.query import Glossary

REMOVALS_ARE_KEPT = timedelta(days=1)
# A copy that has lain unused for this long is dropped, well before the removals that it hasn't seen are.
IDLE_SECONDS = 6 * 3600
_COPY_OVERHEAD = 8000

_OWN = "pg_current_xact_id_if_assigned()::text::bigint"
# A dump restored into a new cluster holds numbers of transactions that haven't happened there.
_HORIZON = f"greatest(pg_snapshot_xmax(pg_current_snapshot())::text::bigint - 1, {_OWN})"
_LATEST = f"(SELECT max(written) FROM {{}} WHERE space_id = memory_space.id AND written <= (SELECT {_HORIZON}))"
# The range runs up to the present, since a row that a search must find may have been rewritten after it began.
_UNSEEN = f"""
    space_id = %(space)s AND (
        written BETWEEN %(first)s AND coalesce(%(last)s::bigint, (SELECT {_HORIZON}))
        OR written = ANY(%(running)s::bigint[])
    )
"""
# An edit removes a passage and writes it again. After a restore the removal's number may come round long before the
# passage's, so only what is really gone counts.
_REMOVALS = f"""
    SELECT written, ARRAY(
        SELECT unnest(passage_ids) EXCEPT SELECT id FROM memory_passage WHERE id = ANY(passage_ids)
    ) FROM memory_removal WHERE {_UNSEEN}
"""
_PASSAGES = f"""
    SELECT id, thread, position, floor(date_part('epoch', at))::bigint, traits, length, first_day, last_day, terms,
        CASE WHEN embedded_by = %(model)s THEN halfvec_send(embedding) END, written
    FROM memory_passage WHERE {_UNSEEN}
"""


@dataclass(frozen=True)
class _Seen:
    """A copy holds every committed write of the transactions before `next`, except those that were still `running`.

    This is search's key invariant. It holds because the snapshot is taken before the rows are read, so a transaction
    that it shows as finished is in that read. The next catch-up reads all the others, and reading twice does no harm.
    """

    next: int
    running: tuple[int, ...]

    @classmethod
    def as_of(cls, snapshot: str, latest: int, own: int | None) -> "_Seen":
        """`latest` is the space's newest writer, and `own` is the caller's transaction, which may yet write more."""
        _xmin, xmax, in_progress = snapshot.split(":")
        running = tuple(int(number) for number in [*in_progress.split(","), own] if number)
        # After a crash, the numbers above the last commit are given out again, so none above `latest` counts as seen.
        return cls(next=min(int(xmax), latest + 1), running=running)

    def includes_all_up_to(self, transaction: int) -> bool:
        return all(transaction < unseen for unseen in (self.next, *self.running))


@dataclass(frozen=True)
class _Copy:
    corpus: Corpus
    model: str
    seen: _Seen
    used: float


_copies: OrderedDict[UUID, _Copy] = OrderedDict()
_size = 0
_keeping = threading.Lock()
# Requests for one space wait for a single load, while most other spaces go on.
_loading = [threading.Lock() for _ in range(64)]


@dataclass(frozen=True)
class Scope:
    space_ids: list[UUID]
    corpus: Corpus
    glossary: Glossary


def open_spaces(spaces: QuerySet[Space], *, model: str) -> Scope:
    """Brings the copies of these spaces up to date, with the vectors of this model, and joins them for one search."""
    newest = f"greatest(0, {_LATEST.format('memory_passage')}, {_LATEST.format('memory_removal')})"
    facts = RawSQL(newest, ()), RawSQL("pg_current_snapshot()::text", ()), RawSQL(_OWN, ())
    rows = sorted(spaces.order_by().values_list("id", Coalesce("application__glossary", "glossary"), *facts))
    glossary: dict[str, list[str]] = {}
    for row in rows:
        for term, aliases in row[1].items():
            glossary.setdefault(term, []).extend(aliases)
    current = [_current(space_id, model, latest, snapshot, own) for space_id, _glossary, latest, snapshot, own in rows]
    return Scope([row[0] for row in rows], corpora.join(current), glossary)


def trim_removals(run: Run) -> bool:
    run.counts["removals"] = Removal.objects.filter(created_at__lt=timezone.now() - REMOVALS_ARE_KEPT).delete()[0]
    return False


def _current(space_id: UUID, model: str, latest: int, snapshot: str, own: int | None) -> Corpus:
    with _loading[space_id.int % len(_loading)]:
        copy = _copies.get(space_id)
        if copy and (copy.model != model or time.time() - copy.used > IDLE_SECONDS):
            copy = None
        if copy and copy.seen.includes_all_up_to(latest):
            _keep(space_id, replace(copy, used=time.time()))
            return copy.corpus
        corpus, writers = _catch_up(space_id, model, copy, own)
        # What this transaction wrote may yet be rolled back.
        if own not in writers:
            _keep(space_id, _Copy(corpus, model, _Seen.as_of(snapshot, latest, own), time.time()))
        return corpus


def _catch_up(space_id: UUID, model: str, copy: _Copy | None, own: int | None) -> tuple[Corpus, set[int]]:
    """Reads what the copy hasn't seen. Returns the new corpus, and the transactions whose writes it read."""
    everything = {"space": space_id, "model": model, "first": 0, "last": 2**63 - 1, "running": []}
    if copy:
        running = [*copy.seen.running, *([own] if own else [])]
        unseen = everything | {"first": copy.seen.next, "last": None, "running": running}
        removals = sql.fetch(_REMOVALS, unseen)
    else:
        unseen = everything
        removals = sql.fetch(_REMOVALS, everything | {"first": own, "last": own}) if own else []
    writers, added = {row[0] for row in removals}, []
    for batch in sql.fetch_batches(_PASSAGES, unseen):
        writers.update(row[-1] for row in batch)
        added.append(segment.build([_entry(row) for row in batch]))
    corpus = copy.corpus if copy else corpora.empty()
    if writers:
        corpus = corpus.changed(added=added, removed=(number for row in removals for number in row[1]))
    return corpus, writers


def _entry(row: Sequence[Any]) -> segment.Entry:
    # A halfvec is sent as four bytes of header, then big-endian halves.
    return segment.Entry._make((*row[:9], None if row[9] is None else np.frombuffer(row[9], ">f2", offset=4)))


def _keep(space_id: UUID, copy: _Copy) -> None:
    global _size
    with _keeping:
        if earlier := _copies.pop(space_id, None):
            _size -= earlier.corpus.size + _COPY_OVERHEAD
        _copies[space_id] = copy
        _size += copy.corpus.size + _COPY_OVERHEAD
        while len(_copies) > 1:
            oldest = next(iter(_copies.values()))
            if _size <= settings.DAYBOOK_SEARCH_CACHE_MB << 20 and copy.used - oldest.used <= IDLE_SECONDS:
                break
            _size -= _copies.popitem(last=False)[1].corpus.size + _COPY_OVERHEAD
