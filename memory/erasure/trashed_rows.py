"""This module erases what the trash holds beside notes and memories: the rows that a data policy's `in_trash` picks."""

from collections.abc import Iterable, Iterator
from typing import Any

from django.db.models import QuerySet

from memory.erasure import cascade, text_copies
from memory.erasure.counts import Counts
from memory.erasure.hooks import Erased
from memory.identity import data_policy
from memory.identity.models import Space
from memory.suppression import tombstones


def in_spaces(space_ids: Iterable[Any]) -> Iterator[QuerySet[Any]]:
    for policy in data_policy.policies.values():
        if policy.in_trash:
            yield policy.model._default_manager.filter(policy.in_trash, space__in=space_ids)


def erase(space: Space) -> Counts:
    counts = Counts()
    for rows in in_spaces([space.id]):
        if ids := list(rows.select_for_update().values_list("id", flat=True)):
            text_copies.erase(Erased(space, [rows]))
            tombstones.suppress_rows(space.id, ids)
            cascade.delete(rows)
            counts[data_policy.policies[rows.model].counted_as] += len(ids)
    return counts


def erase_again() -> None:
    """Repeats the erasure after a restore. These rows aren't in the log of erasures, so it goes by their tombstones."""
    for rows in in_spaces(Space.objects.values("id")):
        for space_id in set(rows.values_list("space", flat=True)):
            ids = map(str, rows.filter(space=space_id).values_list("id", flat=True))
            cascade.delete(rows.filter(id__in=tombstones.suppressed(space_id, tombstones.ROW, ids)))
