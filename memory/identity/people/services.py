import re

from django.conf import settings
from django.contrib.auth.password_validation import validate_password
from django.core.exceptions import ValidationError
from django.core.validators import validate_email
from django.db import IntegrityError, transaction
from django.db.models import QuerySet
from django.utils.translation import gettext as _

from memory.core.errors import Conflict, Invalid, NotFound
from memory.core.validators import check_choice, check_name, check_storable, check_time_zone
from memory.identity import access, audit
from memory.identity.access import Actor, Reference
from memory.identity.models import PERSONAL_SLUG, Application, Membership, Role, Space, Tenant, User
from memory.identity.people import credentials, failed_logins
from memory.identity.people.time_zones import starting_zone

SLUG_LENGTH = 64


def get_me(actor: Actor) -> User:
    return actor.user


@transaction.atomic
def update_me(
    actor: Actor, *, timezone: str | None = None, email: str | None = None, language: str | None = None
) -> User:
    """A blank `language` follows the browser."""
    access.require_person(actor)
    user, fields = actor.user, ["email", "timezone", "timezone_chosen", "language"]
    user.refresh_from_db(fields=fields, from_queryset=User.objects.select_for_update(no_key=True))
    before = audit.snapshot(user, "email", "timezone", "language")
    _set_details(user, timezone=timezone, email=email)
    if language is not None:
        user.language = language and check_choice("language", language, dict(settings.LANGUAGES))
    user.save(update_fields=fields)
    audit.record(actor, "user.update", user, changes=audit.changes_since(before, user))
    return user


@transaction.atomic
def change_password(actor: Actor, *, current_password: str, new_password: str) -> None:
    access.require_person(actor)
    if not actor.user.check_password(current_password):
        raise Invalid("current_password", _("That is not your current password."))
    set_password(actor.user, new_password, field="new_password")
    actor.user.save(update_fields=["password"])
    audit.record(actor, "user.change_password", actor.user)


def list_users(actor: Actor) -> QuerySet[User]:
    access.require_tenant_admin(actor)
    return access.colleagues(actor).order_by("username")


def get_user(actor: Actor, *, user_id: Reference) -> User:
    return access.get(list_users(actor), user_id)


def find_colleague(actor: Actor, username: str) -> User:
    if user := access.colleagues(actor).filter(username=check_storable("username", username)).first():
        return user
    raise NotFound(_("person"))


@transaction.atomic
def create_user(
    actor: Actor,
    *,
    username: str,
    password: str,
    email: str = "",
    timezone: str | None = None,
    is_tenant_admin: bool = False,
) -> User:
    access.require_tenant_admin(actor)
    user = User(tenant=actor.user.tenant, timezone=starting_zone(actor.user), is_tenant_admin=is_tenant_admin)
    _set_details(user, timezone=timezone, email=email)
    set_password(user, password)
    save_person(user, username)
    audit.record(actor, "user.create", user, tenant_admin=is_tenant_admin)
    return user


@transaction.atomic
def update_user(
    actor: Actor,
    *,
    user_id: Reference,
    password: str = "",
    email: str | None = None,
    timezone: str | None = None,
    is_tenant_admin: bool | None = None,
    is_active: bool | None = None,
) -> User:
    # Two admins must not each step down in the belief that the other stays.
    Tenant.objects.select_for_update(no_key=True).get(id=actor.user.tenant_id)
    user = access.get(list_users(actor).select_for_update(no_key=True), user_id)
    access.require_power_over(actor, user)
    was_active, was_admin = user.is_active, user.is_tenant_admin
    before = audit.snapshot(user, "is_tenant_admin", "is_active", "erase_at", "email", "timezone")
    _set_details(user, timezone=timezone, email=email)
    if password:
        set_password(user, password)
        audit.record(actor, "user.set_password", user)
    if is_tenant_admin is not None:
        user.is_tenant_admin = is_tenant_admin
    if is_active is not None:
        user.is_active, user.erase_at = is_active, None if is_active else user.erase_at
    user.save()
    if not access.colleagues(actor).filter(is_tenant_admin=True, is_active=True).exists():
        raise Conflict(_("A tenant keeps at least one active admin. Appoint another first."))
    if was_active != user.is_active:  # A return ends them too: a request may have made one during the deactivation.
        credentials.end_all(user)
    elif was_admin and not user.is_tenant_admin:
        credentials.end_links_made_by(user)
    if (changes := audit.changes_since(before, user)) or not password:
        state = {"tenant_admin": user.is_tenant_admin, "active": user.is_active}
        audit.record(actor, "user.update", user, changes=changes, **state)
    return user


def list_tenants(actor: Actor) -> QuerySet[Tenant]:
    access.require_superuser(actor)
    return Tenant.objects.order_by("slug")


@transaction.atomic
def create_tenant(actor: Actor, *, slug: str, name: str, admin_username: str, admin_password: str) -> Tenant:
    access.require_superuser(actor)
    tenant, created = Tenant.objects.get_or_create(slug=check_slug(slug), defaults={"name": check_name("name", name)})
    if not created:
        raise Conflict(_("A tenant with this short name exists."))
    admin = User(tenant=tenant, timezone=starting_zone(actor.user), is_tenant_admin=True)
    set_password(admin, admin_password, field="admin_password")
    save_person(admin, admin_username, field="admin_username")
    audit.record(actor, "tenant.create", tenant)
    return tenant


@transaction.atomic
def rename_tenant(actor: Actor, *, tenant_id: Reference, name: str) -> Tenant:
    tenant = access.get(list_tenants(actor), tenant_id)
    before = audit.snapshot(tenant, "name")
    tenant.name = check_name("name", name)
    tenant.save(update_fields=["name"])
    audit.record(actor, "tenant.update", tenant, changes=audit.changes_since(before, tenant))
    return tenant


def save_person(user: User, username: str, *, field: str = "username") -> None:
    # The login form trims and normalises what is typed, so the stored name must be in that form.
    user.username = check_name(field, User.normalize_username(username).strip(), length=150)
    taken = Conflict(_("The username %(name)s is taken.") % {"name": user.username})
    # The constraint alone would miss a numbered twin whose elder has been erased.
    if User.objects.filter(username__iexact=user.username).exists():
        raise taken
    try:
        save_with_personal_space(user)
    except IntegrityError:
        raise taken from None


@transaction.atomic
def save_with_personal_space(user: User, application: Application | None = None) -> None:
    user.personal_space = Space.objects.create(
        tenant_id=user.tenant_id, kind=Space.Kind.PERSONAL, slug=PERSONAL_SLUG, name="Personal", application=application
    )
    user.save(force_insert=True)
    Membership.objects.create(space=user.personal_space, user=user, role=Role.OWNER)


def set_password(user: User, password: str, *, field: str = "password") -> None:
    try:
        validate_password(check_storable(field, password))
    except ValidationError as error:
        raise Invalid(field, " ".join(error.messages)) from None
    replace_password(user, password)


def replace_password(user: User, password: str) -> None:
    """A new password also lifts the user's lockout, which the forgotten one has probably earned them."""
    user.set_password(password)
    if user.username:
        failed_logins.lift_lockout(user.username)


def check_slug(slug: str, *, field: str = "slug") -> str:
    # A reference is an id or a slug, so a slug must never read as an id.
    if not re.fullmatch(rf"[-\w]{{1,{SLUG_LENGTH}}}", slug) or access.as_uuid(slug):
        raise Invalid(field, _("Use up to 64 letters, digits, hyphens and underscores, and not the form of an id."))
    return slug


def _set_details(user: User, *, timezone: str | None, email: str | None) -> None:
    if timezone is not None:
        user.timezone, user.timezone_chosen = check_time_zone("timezone", timezone), True
    if email:
        try:
            validate_email(check_name("email", email, length=254))
        except ValidationError as error:
            raise Invalid("email", error.messages[0]) from None
    if email is not None:
        user.email = email
