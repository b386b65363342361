from collections.abc import Sequence
from typing import Any, Unpack

from django.db import transaction
from django.db.models import QuerySet
from django.utils.translation import gettext as _

from memory.core.errors import Invalid
from memory.core.validators import check_name, check_time_zone
from memory.identity import access, audit
from memory.identity.access import Actor, Reference
from memory.identity.models import Application, Space
from memory.identity.people.services import find_colleague
from memory.identity.people.time_zones import starting_zone
from memory.identity.spaces.hooks import announce_fields
from memory.identity.spaces.policy import PolicyChanges, apply_policy, check_days


class ApplicationChanges(PolicyChanges, total=False):
    name: str
    spaces: Sequence[Reference]
    inspectors: Sequence[str]
    timezone: str
    allow_anonymous: bool
    idle_expiry_days: int | None


def list_applications(actor: Actor) -> QuerySet[Application]:
    access.require_person(actor)
    return access.visible_applications(actor).prefetch_related("spaces", "inspectors").order_by("name", "id")


def get_application(actor: Actor, *, application_id: Reference) -> Application:
    return access.get(list_applications(actor), application_id)


@transaction.atomic
def create_application(actor: Actor, **changes: Unpack[ApplicationChanges]) -> Application:
    access.require_tenant_admin(actor)
    application = Application(tenant_id=actor.user.tenant_id, timezone=starting_zone(actor.user))
    _apply(actor, application, changes)
    audit.record(actor, "application.create", application)
    return application


@transaction.atomic
def update_application(
    actor: Actor, *, application_id: Reference, **changes: Unpack[ApplicationChanges]
) -> Application:
    application = access.managed_application(actor, application_id)
    application.refresh_from_db(from_queryset=Application.objects.select_for_update(no_key=True))
    before = _settings_of(application)
    _apply(actor, application, changes)
    if application.profile_fields != before["profile_fields"]:
        announce_fields(application)
    audit.record(
        actor, "application.update", application, changes=audit.changes_between(before, _settings_of(application))
    )
    return application


def open_space(actor: Actor, application: Application, space: Space) -> None:
    """The caller holds the application's lock, as for `close_space`."""
    if application.cut_off_from.contains(space):
        access.require_right_to_readmit(actor, space)
        application.cut_off_from.remove(space)
    application.spaces.add(space)
    audit.record(actor, "space.open_to_application", space, application=application.id)


def close_space(actor: Actor, application: Application, space: Space) -> None:
    application.spaces.remove(space)
    audit.record(actor, "space.close_to_application", space, application=application.id)


def _settings_of(application: Application) -> dict[str, Any]:
    related = {name: set(getattr(application, name).all()) for name in ("spaces", "inspectors")}
    return audit.snapshot(application, *ApplicationChanges.__annotations__) | related


def _apply(actor: Actor, application: Application, changes: ApplicationChanges) -> None:
    apply_policy(application, changes)
    application.name = check_name("name", changes.get("name", application.name))
    application.allow_anonymous = changes.get("allow_anonymous", application.allow_anonymous)
    if "idle_expiry_days" in changes:
        application.idle_expiry_days = check_days("idle_expiry_days", changes["idle_expiry_days"])
    if (zone := changes.get("timezone", application.timezone)) != application.timezone:
        application.users.filter(timezone_chosen=False).update(timezone=check_time_zone("timezone", zone))
        application.timezone = zone
    application.save()
    if "spaces" in changes:
        _set_spaces(actor, application, changes["spaces"])
    if "inspectors" in changes:
        _set_inspectors(actor, application, changes["inspectors"])


def _set_inspectors(actor: Actor, application: Application, usernames: Sequence[str]) -> None:
    inspectors = {find_colleague(actor, username) for username in usernames}
    # This grants a right to read content, so the log names each who gains or loses it.
    present = set(application.inspectors.all())
    for user in inspectors - present:
        audit.record(actor, "application.add_inspector", application, user=user.id)
    for user in present - inspectors:
        audit.record(actor, "application.remove_inspector", application, user=user.id)
    application.inspectors.set(inspectors)


def _set_spaces(actor: Actor, application: Application, references: Sequence[Reference]) -> None:
    wanted = {access.find_space(access.listable_spaces(actor, application), reference) for reference in references}
    if any(space.is_personal for space in wanted):
        raise Invalid("spaces", _("A personal space can't be shared."))
    listed = set(application.spaces.all())
    for space in wanted - listed:
        open_space(actor, application, space)
    for space in listed - wanted:
        close_space(actor, application, space)
