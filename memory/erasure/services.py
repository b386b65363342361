from django.db import transaction
from django.utils.translation import gettext as _

from memory import access, registry
from memory.access import Actor, Delegate, Reference
from memory.applications import users as managed_users
from memory.audit import services as audit
from memory.errors import Forbidden
from memory.idempotency.models import StoredReply
from memory.spaces.models import Space


@transaction.atomic
def erase_space(actor: Actor, *, space: Reference) -> None:
    found = access.managed_space(actor, space)
    if found.is_personal:
        raise Forbidden(_("A personal space goes only with its user."))
    audit.record(actor, "space.erase", found)
    StoredReply.objects.filter(user__tenant_id=found.tenant_id).update(reply=None)
    _erase(found)


@transaction.atomic
def erase_managed_user(actor: Actor | Delegate, *, application_id: Reference, external_id: str) -> None:
    access.managed_application(actor, application_id)
    user = managed_users.get_user(actor, application_id=application_id, external_id=external_id)
    audit.record(actor, "user.erase", user)
    _erase(user.personal_space)


@transaction.atomic
def erase_application(actor: Actor, *, application_id: Reference) -> None:
    application = access.managed_application(actor, application_id)
    audit.record(actor, "application.erase", application)
    for space in Space.objects.filter(application=application).iterator():
        _erase(space)
    application.delete()


def _erase(space: Space) -> None:
    """A personal space takes its user with it."""
    for eraser in registry.space_erasers:
        eraser(space)
    space.delete()
