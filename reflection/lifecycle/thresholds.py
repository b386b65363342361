"""Reads and sets a space's thresholds, which override the installation's defaults."""

from collections.abc import Collection
from dataclasses import fields
from itertools import pairwise
from uuid import UUID

from django.conf import settings
from django.db import transaction
from django.utils.translation import gettext as _

from memory.core.errors import Invalid
from memory.core.validators import check_range
from memory.identity import access, audit
from memory.identity.access import Actor, Reference
from memory.identity.spaces.policy import MOST_DAYS
from memory.jobs import runner
from reflection.lifecycle.models import Thresholds
from reflection.lifecycle.rules import Limits

JOB = "lifecycle"
NAMES = tuple(field.name for field in fields(Limits))
_IN_ORDER = ("recent_after_days", "archive_after_days", "compress_after_days")
_RANGES = {
    "compress_min_count": (1, 10_000_000),
    "memory_budget": (1, 10_000_000),
    "protected_confidence": (0, 1),
    "dream_idle_minutes": (0, 10_000_000),
}


def defaults() -> Limits:
    return _over_defaults(None)


def limits_of(space_id: UUID) -> Limits:
    return _over_defaults(Thresholds.objects.filter(space_id=space_id).first())


def get_thresholds(actor: Actor, *, space: Reference) -> Limits:
    return limits_of(access.find_space(access.visible_spaces(actor), space).id)


def own_thresholds(actor: Actor, *, space: Reference) -> dict[str, float | None]:
    """Returns the thresholds that the space has set itself, and None for the others."""
    own = Thresholds.objects.filter(space=access.managed_space(actor, space)).first()
    return {name: getattr(own, name, None) for name in NAMES}


@transaction.atomic
def set_thresholds(actor: Actor, *, space: Reference, **changes: float | None) -> Limits:
    """A threshold that is set to None goes back to the default."""
    home = access.managed_space(actor, space)
    own = Thresholds.objects.select_for_update().get_or_create(space=home)[0]
    before = audit.snapshot(own, *NAMES)
    for name, value in changes.items():
        setattr(own, name, value)
    limits = check(own, changed=changes.keys())
    own.save()
    audit.record(actor, "thresholds.update", own, changes=audit.changes_since(before, own))
    runner.wake(JOB, home.id)
    return limits


def check(own: Thresholds, *, changed: Collection[str] = NAMES) -> Limits:
    for name in changed:
        if (value := getattr(own, name)) is not None:
            check_range(name, value, *_RANGES.get(name, (1, MOST_DAYS)))
    limits = _over_defaults(own)
    for earlier, later in pairwise(_IN_ORDER):
        if getattr(limits, earlier) > getattr(limits, later):
            name = later if later in changed else earlier
            raise Invalid(name, _("A memory becomes recent first, then archived, then compressed."))
    return limits


def _over_defaults(own: Thresholds | None) -> Limits:
    values = {name: getattr(own, name, None) for name in NAMES}
    return Limits(
        **{
            name: getattr(settings, f"DAYBOOK_{name.upper()}") if value is None else value
            for name, value in values.items()
        }
    )
