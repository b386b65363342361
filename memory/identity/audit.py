from collections.abc import Mapping
from datetime import datetime
from typing import Any
from uuid import UUID

from django.db.models import QuerySet

from memory.core.base_models import Row
from memory.identity import access
from memory.identity.access import Actor, Delegate, Reference
from memory.identity.models import AuditEvent, ErasedSpace, Role, Space, User

# The old and new value of each field that changed. It is None for a field whose values may be content.
Changes = dict[str, list[Any] | None]
Detail = str | int | UUID | Changes | None

# Beside numbers and switches, only these fields' values are kept. Names, addresses and texts must stay erasable.
_NEVER_CONTENT = {
    *("erase_at", "kind", "language", "learn_kinds", "outcome", "role"),
    *("schedule", "snoozed_until", "stage", "status", "timezone"),
}


def record(actor: Actor | Delegate, action: str, target: Row, **details: Detail) -> None:
    """Call it in the transaction of the act. `action` reads "note.create"; `details` hold no content."""
    event(actor, action, target, **details).save(force_insert=True)


def event(actor: Actor | Delegate, action: str, target: Row, **details: Detail) -> AuditEvent:
    """Returns the event unsaved, for `bulk_create`."""
    return AuditEvent(
        tenant_id=actor.user.tenant_id if isinstance(actor, Actor) else actor.application.tenant_id,
        user=(actor.inspector or actor.user) if isinstance(actor, Actor) else None,
        key_id=actor.key.id if actor.key else None,
        action=action,
        target_type=target._meta.label_lower,
        target_id=target.id,
        space_id=target.id if isinstance(target, Space) else getattr(target, "space_id", None),
        details={name: str(value) if isinstance(value, UUID) else value for name, value in details.items()},
    )


def snapshot(row: Row, *fields: str) -> dict[str, Any]:
    """Take it before the row is changed, and give it to `changes_since` afterwards."""
    return {name: row.serializable_value(name) for name in fields}


def changes_since(before: Mapping[str, Any], row: Row) -> Changes:
    return changes_between(before, snapshot(row, *before))


def changes_between(before: Mapping[str, Any], after: Mapping[str, Any]) -> Changes:
    changed = [name for name in after if before[name] != after[name]]
    return {name.removesuffix("_id"): _kept(name, [before[name], after[name]]) for name in changed}


def _kept(name: str, values: list[Any]) -> list[Any] | None:
    if name in _NEVER_CONTENT or all(value is None or isinstance(value, int | float) for value in values):
        return [value.isoformat() if isinstance(value, datetime) else value for value in values]
    return None


def record_by_job(action: str, user: User) -> None:
    """Records what a scheduled job does to a user, where nobody is the actor."""
    AuditEvent.objects.create(
        tenant_id=user.tenant_id, action=action, target_type=User._meta.label_lower, target_id=user.id
    )


def keep_events_visible(space: Space) -> None:
    """Call it just before a shared space is erased, while its owners are known."""
    erased = ErasedSpace.objects.get_or_create(id=space.id, tenant_id=space.tenant_id)[0]
    erased.owners.add(*User.objects.filter(memberships__space=space, memberships__role=Role.OWNER))


def list_events(actor: Actor, *, space: Reference | None = None, action: str = "") -> QuerySet[AuditEvent]:
    events = access.visible_audit_events(actor).select_related("user").order_by("-created_at", "id")
    if space:
        events = events.filter(space_id=_space_id(actor, space))
    return events.filter(action=action) if action else events


def _space_id(actor: Actor, reference: Reference) -> UUID:
    if (space_id := access.as_uuid(reference)) and access.erased_spaces(actor).filter(id=space_id).exists():
        return space_id
    return access.find_space(access.visible_spaces(actor), reference).id
