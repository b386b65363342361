from collections.abc import Iterable
from typing import Any

from memory.rounds.models import Stream


def lock_streams(space_ids: Iterable[Any]) -> None:
    """Before any ledger, in the order that reflection takes them, so that it learns nothing from erased words."""
    list(Stream.objects.filter(space__in=space_ids).select_for_update(no_key=True).order_by("id").values_list("id"))
