"""This module counts what an erasure removes, in the figures that a person confirms."""

from collections import Counter
from collections.abc import Callable, Iterable
from typing import Any

from django.db import transaction
from django.utils.translation import gettext_lazy as _

from memory.identity import data_policy

Counts = Counter[str]

LABELS = {
    "users": _("users"),
    "notes": _("notes"),
    "messages": _("messages"),
    "memories": _("memories"),
    "signals": _("signals"),
    "quotes": _("messages that lose a quote"),
}


def held_in(space_ids: Iterable[Any]) -> Counts:
    counts = Counts()
    for policy in data_policy.policies.values():
        if policy.counted_as:
            rows = policy.model._default_manager.filter(**{f"{policy.erased_with}__in": space_ids})
            counts[policy.counted_as] += rows.count()
    return counts


@transaction.atomic
def rehearse(erase: Callable[[], Counts]) -> Counts:
    """Erases and then rolls back, so that the figures in a confirmation can't differ from the real erasure's."""
    counts = erase()
    transaction.set_rollback(True)
    return counts
