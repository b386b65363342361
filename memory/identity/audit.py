from uuid import UUID

from django.db.models import QuerySet

from memory.core.base_models import Row
from memory.identity import access
from memory.identity.access import Actor, Delegate, Reference
from memory.identity.models import AuditEvent, ErasedSpace, Role, Space, User


def record(actor: Actor | Delegate, action: str, target: Row, **details: str | int | UUID | None) -> None:
    """Call it in the transaction of the act. `action` reads "note.create"; `details` hold no content."""
    event(actor, action, target, **details).save(force_insert=True)


def event(actor: Actor | Delegate, action: str, target: Row, **details: str | int | UUID | None) -> AuditEvent:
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
