"""Names what an audit event was done to. Names are looked up as the log is read, so none outlives an erasure."""

from typing import Any

from django.apps import apps
from django.db.models import Case, OuterRef, QuerySet, Subquery, TextField, UUIDField, Value, When
from django.db.models.fields.json import KT
from django.db.models.functions import Cast, Coalesce, Concat, Left
from django.utils.translation import gettext as _

from memory.identity import access
from memory.identity.access import Actor
from memory.identity.accounts.invitations import list_invitations
from memory.identity.models import AuditEvent
from memory.identity.people.services import list_tenants

_LONGEST = 80
# The column that names each kind of content, by an event's `target_type`.
_NAMED_BY = {
    "contexts.contextset": "name",
    "memory.category": "name",
    "memory.episode": "text",
    "memory.import": "name",
    "memory.memory": "text",
    "memory.note": "title",
    "memory.project": "name",
    "memory.stream": "data_source",
    "memory.thread": "title",
    "reflection.learningrule": "data_source",
    "reflection.profileline": "text",
    "reflection.signal": "text",
}
# An event about a link between two things, such as a pin, names the other thing in its details.
_IN_DETAILS = {
    "application": "memory.application",
    "context_set": "contexts.contextset",
    "note": "memory.note",
    "project": "memory.project",
}


def with_target_names(actor: Actor, events: QuerySet[AuditEvent]) -> QuerySet[AuditEvent]:
    """Adds `target_name`. It is None for what has no name here, such as a person or a space."""
    names = _names(actor)
    # The log may keep no name, but the start of the id still tells items apart, and finds all the events of one.
    short_id = Left(Cast("named_id", TextField()), 8)
    before, after = _("Gone or hidden (%(id)s)").split("%(id)s")
    by_id = Concat(Value(before), short_id, Value(after), output_field=TextField())

    def name_in(kind: str) -> Coalesce:
        return Coalesce(Subquery(names[kind].filter(id=OuterRef("named_id"))), by_id, output_field=TextField())

    linked = (Cast(KT(f"details__{key}"), UUIDField()) for key in _IN_DETAILS)
    named: QuerySet[AuditEvent] = events.annotate(named_id=Coalesce(*linked, "target_id"))
    return named.annotate(
        target_name=Case(
            *(When(details__has_key=key, then=name_in(kind)) for key, kind in _IN_DETAILS.items()),
            *(When(target_type=kind, then=name_in(kind)) for kind in names),
            output_field=TextField(),
        )
    )


def _names(actor: Actor) -> dict[str, QuerySet[Any, Any]]:
    names: dict[str, QuerySet[Any, Any]] = {
        kind: access.readable(actor, apps.get_model(kind)).values_list(Left(column, _LONGEST))
        for kind, column in _NAMED_BY.items()
    }
    names["memory.agentkey"] = access.visible_keys(actor).values("name")
    names["memory.application"] = access.applications_known_by_name(actor).values("name")
    if actor.is_tenant_admin:
        names["memory.invitation"] = list_invitations(actor).values("invitee")
    if actor.is_superuser:
        names["memory.tenant"] = list_tenants(actor).values("name")
    return names
