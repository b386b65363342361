"""A space's owners see the applications that read it, and can cut them off."""

from django.db import transaction
from django.db.models import QuerySet

from memory.identity import access
from memory.identity.access import Actor, Reference
from memory.identity.applications.services import close_space, open_space
from memory.identity.models import Application, Space


def list_applications(actor: Actor, *, space: Reference, cut_off: bool = False) -> QuerySet[Application]:
    found = access.find_space(access.visible_spaces(actor), space)
    return access.applications_reading(actor, found, cut_off=cut_off).order_by("name", "id")


@transaction.atomic
def cut_off_application(actor: Actor, *, space: Reference, application_id: Reference) -> None:
    found = access.managed_space(actor, space)
    application = _lock(actor, found, application_id, cut_off=False)
    close_space(actor, application, found)
    application.cut_off_from.add(found)


@transaction.atomic
def readmit_application(actor: Actor, *, space: Reference, application: Reference) -> Application:
    found = access.managed_space(actor, space)
    readmitted = _lock(actor, found, application, cut_off=True)
    open_space(actor, readmitted, found)
    return readmitted


def _lock(actor: Actor, space: Space, application_id: Reference, *, cut_off: bool) -> Application:
    """Takes the lock that a change of the application's settings takes, so that one under way can't undo this."""
    applications = access.applications_reading(actor, space, cut_off=cut_off)
    return access.get(applications.select_for_update(of=["self"], no_key=True), application_id)
