"""What the upper apps keep in the trash beside notes and memories: see `in_trash` of `registry.hold`."""

from collections.abc import Iterable, Iterator
from typing import Any

from django.db.models import QuerySet

from memory.erasure import cascade, text_copies
from memory.erasure.counts import Counts
from memory.erasure.hooks import Erased
from memory.identity import data_policy
from memory.identity.models.spaces import Space
from memory.suppression import tombstones
from memory.suppression.tombstones import suppressed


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
    """After a restore. These rows aren't in the log of erasures, so their tombstones tell."""
    for rows in in_spaces(Space.objects.values("id")):
        for space_id in set(rows.values_list("space", flat=True)):
            ids = map(str, rows.filter(space=space_id).values_list("id", flat=True))
            cascade.delete(rows.filter(id__in=suppressed(space_id, tombstones.ROW, ids)))
