"""The operator runs these from the command line. Whoever holds the data directory needs no login."""

import secrets
from dataclasses import dataclass

from django.conf import settings
from django.db import transaction
from django.db.models import Q

from memory.core.errors import Invalid, NotFound
from memory.core.sql import lease
from memory.core.validators import check_storable, check_time_zone
from memory.identity import audit
from memory.identity.access import Actor
from memory.identity.keys import create_key
from memory.identity.models import Tenant, User
from memory.identity.people.services import check_slug, replace_password, save_person


@dataclass(frozen=True)
class Credentials:
    username: str
    password: str
    key: str


def create_first_admin() -> Credentials | None:
    """The admin is made only in an installation that has no superuser, and nobody called admin."""
    with lease("first-admin", wait=True), transaction.atomic():
        if User.objects.filter(Q(is_superuser=True) | Q(username__iexact="admin")).exists():
            return None
        # Servers and containers are on UTC wherever their people are, so that leaves it to the browser.
        zone = None if settings.DAYBOOK_MACHINE_ZONE == "UTC" else settings.DAYBOOK_MACHINE_ZONE
        return add_user_with_key("admin", tenant="default", superuser=True, timezone=zone)


@transaction.atomic
def add_user_with_key(
    username: str, *, tenant: str, superuser: bool = False, timezone: str | None = None
) -> Credentials:
    password = secrets.token_urlsafe(15)
    user = add_user(
        username, tenant=tenant, password=password, timezone=timezone, tenant_admin=True, superuser=superuser
    )
    return Credentials(username, password, create_key(Actor(user), name="First key", scope="write").secret)


@transaction.atomic
def add_user(
    username: str,
    *,
    tenant: str,
    password: str,
    timezone: str | None = None,
    tenant_admin: bool = False,
    superuser: bool = False,
) -> User:
    user = User(
        tenant=Tenant.objects.get_or_create(slug=check_slug(tenant, field="tenant"), defaults={"name": tenant})[0],
        timezone=settings.DAYBOOK_MACHINE_ZONE if timezone is None else check_time_zone("timezone", timezone),
        timezone_chosen=timezone is not None,
        is_tenant_admin=tenant_admin,
        is_superuser=superuser,
    )
    user.set_password(_check_password(password))
    save_person(user, username)
    audit.record(Actor(user), "user.create", user, via="command line")
    return user


@transaction.atomic
def reset_password(username: str, *, password: str) -> None:
    actor = act_as(username)
    replace_password(actor.user, _check_password(password))
    actor.user.save(update_fields=["password"])
    audit.record(actor, "user.set_password", actor.user, via="command line")


def act_as(username: str) -> Actor:
    """Returns the actor for a command's `--user`."""
    if user := User.objects.filter(username=check_storable("user", username), is_active=True).first():
        return Actor(user)
    raise NotFound(f"user: {username}")


def _check_password(password: str) -> str:
    if not check_storable("password", password):
        raise Invalid("password", "May not be blank.")
    return password
