"""A category's summary lists its memories in force, most important first and then the latest events, up to a cap."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from datetime import date, datetime
from decimal import Decimal
from functools import cache
from typing import NamedTuple
from uuid import UUID
from zoneinfo import ZoneInfo

from django.conf import settings
from django.db import connection
from django.db.models import Count, F, Q, QuerySet, TextField, Value, Window
from django.db.models.expressions import RawSQL
from django.db.models.functions import Coalesce, Left, NullIf, RowNumber

from memory.memories import doubts
from memory.memories.events import DETAILS, Amount
from memory.memories.importance import most_important_first
from memory.memories.models import Memory

MOST_MEMORIES = 100
LONGEST_LINE = 2000

# A new Dream result's summary holds what sessions showed of its sources, which may be nothing.
_ALL_FADED = Q(method=Memory.Method.DREAM, stage=Memory.Stage.RECENT, summary="")
IN_USE = Q(status=Memory.Status.ACCEPTED, stage__in=[Memory.Stage.ACTIVE, Memory.Stage.RECENT]) & ~_ALL_FADED
OF_THE_USER = Q(own=True, project=None)
# Events and a project's memories are recalled, never preloaded.
PRELOADED = OF_THE_USER & Q(happened_on=None)


class Line(NamedTuple):
    id: UUID  # The memory's.
    version: int
    stage: str
    at: datetime
    data_source: str
    method: str
    doubted_by: UUID | None
    text: str
    happened_on: date | None = None
    amount: Decimal | None = None
    unit: str = ""


@dataclass(frozen=True)
class Summary:
    id: UUID  # The category's.
    name: str
    text: str
    memories: Sequence[Line]
    lacks: int = 0  # Memories past the cap.


def summarise(memories: QuerySet[Memory], *, zone: ZoneInfo) -> list[Summary]:
    """Summarises each category that has any of these in force. They go by name, so that use never reorders them."""
    shown = Left(Coalesce(NullIf("summary", Value("", TextField())), "text"), LONGEST_LINE + 1)
    lines: dict[tuple[UUID, str], list[Line]] = defaultdict(list)
    totals: dict[UUID, int] = {}
    columns = ("category_id", "category__name", "id", "version", "stage", "at", "data_source", "method", "doubted_by")
    ranked_rows = memories.filter(IN_USE).annotate(
        place=_place(), total=Window(Count("id"), partition_by="category_id")
    )
    rows = ranked_rows.values_list(*columns, shown, *DETAILS, "place", "total")
    ranked, values = rows.query.sql_with_params()
    with connection.cursor() as cursor:
        cursor.execute(f"SELECT * FROM ({ranked}) ranked WHERE place <= {MOST_MEMORIES} ORDER BY 2, place", values)
        for row in cursor:
            lines[row[:2]].append(Line(*row[2:-2]))
            totals[row[0]] = row[-1]
    every_line = (line for candidates in lines.values() for line in candidates)
    doubted = doubts.read([line.id for line in every_line if line.doubted_by or line.method == Memory.Method.DREAM])
    summaries = []
    for (category_id, name), candidates in lines.items():
        texts = list(_up_to_the_cap(candidates, doubted, zone, total=totals[category_id]))
        lacks = totals[category_id] - len(texts)
        text = "\n".join([*texts, and_more(lacks)] if lacks else texts)
        summaries.append(Summary(category_id, name, text, candidates[: len(texts)], lacks))
    return summaries


def and_more(count: int) -> str:
    """Returns the last line of a list that was cut."""
    return f"… and {count} more"


@cache
def _place() -> RawSQL:
    """Gives a memory's rank in its category. It is compiled once, since that takes longer than running it."""
    order = (F("happened_on").desc(nulls_first=True), *most_important_first())
    rank = Window(RowNumber(), partition_by="category_id", order_by=order)
    query = Memory.objects.annotate(place=rank).query
    sql, values = query.get_compiler(connection=connection).compile(query.annotations["place"])
    return RawSQL(sql, tuple(values))


def _up_to_the_cap(
    lines: Sequence[Line], doubted: Mapping[UUID, Sequence[doubts.Doubt]], zone: ZoneInfo, *, total: int
) -> Iterator[str]:
    spent = 0
    for count, line in enumerate(lines, 1):
        words = " ".join(line.text.split())
        day = line.happened_on or line.at.astimezone(zone).date()
        amount = "" if line.amount is None else str(Amount(line.amount, line.unit))
        said = ", ".join(filter(None, [day.isoformat(), amount, line.data_source]))
        text = f"- {words[:LONGEST_LINE]}{'…' if words[LONGEST_LINE:] else ''} ({said})"
        text += doubts.remark(doubted.get(line.id, ()), zone, dated=day)
        ending = len(f"\n{and_more(total - count)}") if count < total else 0
        if spent and spent + len(text) + ending > settings.DAYBOOK_CATEGORY_SUMMARY_CHARACTERS:
            return
        spent += len(text) + 1
        yield text
