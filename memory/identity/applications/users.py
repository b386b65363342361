"""An application names its managed users by its own ids for them."""

from datetime import timedelta

from django.db import IntegrityError, transaction
from django.db.models import QuerySet
from django.utils import timezone
from django.utils.translation import gettext as _

from memory.core import disk
from memory.core.errors import Invalid, NotFound
from memory.core.validators import check_name, check_storable, check_time_zone
from memory.identity import access, audit
from memory.identity.access import Actor, Delegate, Reference
from memory.identity.models import Application, User
from memory.identity.people.services import save_with_personal_space

ANONYMOUS_ID = "default"
LAST_SEEN_PRECISION = timedelta(hours=1)


def act_for(delegate: Delegate, *, external_id: str, zone: str = "") -> Actor:
    """The user and their personal space appear on first use."""
    application = delegate.application
    if not external_id and not application.allow_anonymous:
        raise Invalid("Daybook-User", "A delegate key needs this header, to name the user that it acts for.")
    external_id = check_name("Daybook-User", external_id or ANONYMOUS_ID)
    zone = zone and check_time_zone("Daybook-Timezone", zone)
    try:
        user = application.users.get(external_id=external_id)
    except User.DoesNotExist:
        user = _create(delegate, external_id)
    now = timezone.now()
    changed = []
    if zone and (zone != user.timezone or not user.timezone_chosen):
        # The zone is kept, since jobs resolve the user's dates long after the request.
        user.timezone, user.timezone_chosen = zone, True
        changed += ["timezone", "timezone_chosen"]
    if not user.last_seen_at or now - user.last_seen_at > LAST_SEEN_PRECISION:
        user.last_seen_at = now
        changed.append("last_seen_at")
    if changed:
        with disk.skipped_if_full():
            User.objects.filter(id=user.id).update(**{name: getattr(user, name) for name in changed})
    return Actor(user, delegate.key)


def list_users(actor: Actor | Delegate, *, application_id: Reference, starts_with: str = "") -> QuerySet[User]:
    users = access.get(access.visible_applications(actor), application_id).users.order_by("external_id")
    return users.filter(external_id__startswith=check_storable("starts_with", starts_with)) if starts_with else users


def get_user(actor: Actor | Delegate, *, application_id: Reference, external_id: str) -> User:
    users = list_users(actor, application_id=application_id)
    if user := users.filter(external_id=check_storable("external_id", external_id)).first():
        return user
    raise NotFound(_("user"))


def inspect_user(actor: Actor, *, user_id: Reference) -> Actor:
    """Returns an actor that reads one managed user's personal space, and nothing else. Each look is audited."""
    user = access.get(User.objects.filter(application__in=access.inspected_applications(actor)), user_id)
    audit.record(actor, "user.inspect", user, application=user.application_id)
    return Actor(user, inspector=actor.user)


def _create(delegate: Delegate, external_id: str) -> User:
    application: Application = delegate.application
    user = User(
        tenant_id=application.tenant_id, application=application, external_id=external_id, timezone=application.timezone
    )
    user.set_unusable_password()
    try:
        with transaction.atomic():
            save_with_personal_space(user, application)
            audit.record(delegate, "user.create", user, application=application.id)
    except IntegrityError:  # A parallel first request won.
        return application.users.get(external_id=external_id)
    return user
