"""Cuts lists into pages. A cursor names the row that a page ended on, so a write between pages shifts nothing.

DRF's CursorPagination goes by the first sort key alone, and by an offset among rows that share it. Here many do: a
round's messages have one time, and a space's categories one space.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from datetime import datetime
from typing import Any

from django.core import signing
from django.db.models import Expression, F, OrderBy, Q, QuerySet
from django.utils import timezone

from memory.core.errors import Invalid
from memory.core.listing import Listing

# For a list in which a write moves a row to the top: each row's first sort key, as it was at the given time.
SortKeyAt = Callable[[datetime], Expression]


@dataclass(frozen=True)
class Page:
    rows: Sequence[Any]
    next: str | None


def read_page(
    found: QuerySet[Any] | Sequence[Any], *, limit: int, offset: int, cursor: str | None, sort_key_at: SortKeyAt | None
) -> Page:
    if isinstance(found, Listing):
        page = _page_of_queryset(found.rows, limit, offset, cursor, sort_key_at)
        return Page(found.describe(list(page.rows)), page.next)
    if isinstance(found, Sequence):
        return _page_of_list(found, limit, offset, cursor)
    return _page_of_queryset(found, limit, offset, cursor, sort_key_at)


def _page_of_queryset(
    rows: QuerySet[Any], limit: int, offset: int, cursor: str | None, sort_key_at: SortKeyAt | None
) -> Page:
    terms = (*(rows.query.order_by or rows.model._meta.ordering), "pk")
    salt = f"{rows.model._meta.label}{terms}"
    order = {f"sort_key_{place}": _as_order(term) for place, term in enumerate(terms)}
    keys = {name: term.expression for name, term in order.items()}
    began, *last = _read_cursor(cursor, salt) if cursor else [str(timezone.now())]
    if last and sort_key_at:
        # A row that was changed before its page came keeps its place, and one made since has none.
        keys["sort_key_0"] = sort_key_at(datetime.fromisoformat(began))
    rows = rows.annotate(**keys).order_by(*(_on(name, term) for name, term in order.items()))
    if last:
        rows = rows.filter(_after(list(order.items()), last)).exclude(pk=last[-1])
        rows = rows.filter(sort_key_0__isnull=False) if sort_key_at else rows
    page = list(rows[offset : offset + limit + 1])
    if len(page) <= limit:
        return Page(page, None)
    values = [getattr(page[limit - 1], name) for name in order]
    return Page(page[:limit], _write_cursor([began, *(None if each is None else str(each) for each in values)], salt))


def _page_of_list(rows: Sequence[Any], limit: int, offset: int, cursor: str | None) -> Page:
    """The cursor names the rows on both sides of the cut. With both gone, starting over skips nothing."""
    ids = [str(row.id) for row in rows]
    if cursor:
        before, after = _read_cursor(cursor, "list")
        offset += ids.index(before) + 1 if before in ids else ids.index(after) if after in ids else 0
    end = offset + limit
    return Page(rows[offset:end], _write_cursor(ids[end - 1 : end + 1], "list") if end < len(ids) else None)


def _as_order(term: Any) -> OrderBy:
    return OrderBy(F(term.lstrip("-")), descending=term.startswith("-")) if isinstance(term, str) else term


def _nulls_come_last(term: OrderBy) -> bool:
    return bool(term.nulls_last or not (term.descending or term.nulls_first))


def _on(name: str, term: OrderBy) -> OrderBy:
    return OrderBy(F(name), descending=term.descending, nulls_first=term.nulls_first, nulls_last=term.nulls_last)


def _after(order: Sequence[tuple[str, OrderBy]], values: Sequence[str | None]) -> Q:
    """Matches the rows that sort after the one with these values."""
    if not order:
        return Q(pk__in=[])
    (name, term), value, among_equals = order[0], values[0], _after(order[1:], values[1:])
    is_null = Q(**{f"{name}__isnull": True})
    if value is None:
        return is_null & among_equals if _nulls_come_last(term) else ~is_null | among_equals
    past = "lt" if term.descending else "gt"
    # The outer bound lets an index start at the cursor.
    later = Q(**{f"{name}__{past}e": value}) & (Q(**{f"{name}__{past}": value}) | among_equals)
    return later | is_null if _nulls_come_last(term) else later


def _write_cursor(values: Sequence[str | None], salt: str) -> str:
    return signing.Signer(salt=salt).sign_object(values, compress=True)


def _read_cursor(cursor: str, salt: str) -> list[Any]:
    try:
        return list(signing.Signer(salt=salt).unsign_object(cursor))
    except signing.BadSignature:
        raise Invalid("cursor", "Must be the one that the page before gave in `next`.") from None
