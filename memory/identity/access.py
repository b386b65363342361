"""This module decides who may read and write what. Every service starts here, and no access rule lives elsewhere."""

from dataclasses import dataclass
from typing import Any, TypeVar
from uuid import UUID
from zoneinfo import ZoneInfo

from django.db.models import Model, Q, QuerySet
from django.utils.translation import gettext as _

from memory.core.base_models import Row
from memory.core.errors import Forbidden, NotFound
from memory.core.validators import check_storable
from memory.identity.models import AgentKey, Application, AuditEvent, ErasedSpace, Membership, Role, Space, Tenant, User

M = TypeVar("M", bound=Model)
R = TypeVar("R", bound=Row)
Reference = UUID | str


@dataclass(frozen=True)
class Actor:
    """An actor is a user, with their rights cut down by the key that the request came with."""

    user: User
    key: AgentKey | None = None
    timezone: str = ""  # Overrides the user's own for this request.
    inspector: User | None = None  # Set while an application's inspector looks at a managed user's data.
    language: str = ""  # What a program asked for with Accept-Language.

    @property
    def zone(self) -> ZoneInfo:
        return ZoneInfo(self.timezone) if self.timezone else self.user.zone

    @property
    def is_person(self) -> bool:
        """The caller is the user themself, not an agent that holds a key."""
        return self.key is None and self.inspector is None

    @property
    def may_write(self) -> bool:
        return self.inspector is None and (self.key is None or self.key.scope != AgentKey.Scope.READ)

    @property
    def is_tenant_admin(self) -> bool:
        return self.is_person and self.user.is_tenant_admin

    @property
    def is_superuser(self) -> bool:
        return self.is_person and self.user.is_superuser

    @property
    def is_admin(self) -> bool:
        return self.is_tenant_admin or self.is_superuser

    @property
    def space_limit(self) -> list[UUID] | None:
        if self.inspector:
            return [self.user.personal_space_id]
        return self.key.space_ids if self.key else None

    @property
    def reaches_personal_space(self) -> bool:
        return self.space_limit is None or self.user.personal_space_id in self.space_limit


@dataclass(frozen=True)
class Delegate:
    """A delegate is an application's key, on the routes that are about its users and so act as none of them."""

    key: AgentKey
    application: Application


# Content


def readable_space_ids(actor: Actor) -> QuerySet[Any, UUID]:
    """The result is lazy, so that it is a subquery where it is used, and never older than the query that uses it."""
    own = _memberships(actor).values_list("space_id", flat=True)
    if actor.user.application_id is None:
        return own
    listed = Application.spaces.through.objects.filter(application_id=actor.user.application_id)
    if actor.space_limit is not None:
        listed = listed.filter(space_id__in=actor.space_limit)
    return own.union(listed.values_list("space_id", flat=True))


def writable_space_ids(actor: Actor) -> QuerySet[Any, UUID]:
    memberships = _memberships(actor).exclude(role=Role.READER) if actor.may_write else Membership.objects.none()
    return memberships.values_list("space_id", flat=True)


def readable_spaces(actor: Actor) -> QuerySet[Space]:
    return Space.objects.filter(id__in=readable_space_ids(actor))


def writable_spaces(actor: Actor) -> QuerySet[Space]:
    return Space.objects.filter(id__in=writable_space_ids(actor))


def may_write_in(actor: Actor, space_id: UUID) -> bool:
    return writable_space_ids(actor).filter(space_id=space_id).exists()


def readable(actor: Actor, model: type[R]) -> QuerySet[R]:
    return model._default_manager.filter(**{f"{model.space_path}__in": readable_space_ids(actor)})


def writable(actor: Actor, model: type[R]) -> QuerySet[R]:
    return model._default_manager.filter(**{f"{model.space_path}__in": writable_space_ids(actor)})


def get_readable(actor: Actor, model: type[R], row_id: Reference) -> R:
    return get(readable(actor, model), row_id)


def get_writable(actor: Actor, model: type[R], row_id: Reference, *, lock: bool = False) -> R:
    """`lock` holds the row until the caller's transaction ends."""
    rows = writable(actor, model)
    try:
        return get(rows.select_for_update(of=["self"], no_key=True) if lock else rows, row_id)
    except NotFound:
        get_readable(actor, model, row_id)
        raise _read_only(actor) from None


def revision_filter(actor: Actor) -> Q:
    """Moving a note doesn't show its past to new readers, and what someone wrote in private stays theirs."""
    spaces = readable_space_ids(actor)
    visible = Q(note__space__in=spaces) & (Q(space__in=spaces) | Q(kept_in__in=spaces))
    if actor.reaches_personal_space:
        visible |= Q(space=actor.user.personal_space_id)
    return visible


def readable_space(actor: Actor, reference: Reference | None) -> Space:
    """Finds a space by id or slug. With no reference, it finds the personal one."""
    if reference is None:
        require_personal_space(actor)
    return find_space(readable_spaces(actor), reference or actor.user.personal_space_id)


def writable_space(actor: Actor, reference: Reference | None) -> Space:
    try:
        return find_space(writable_spaces(actor), reference or actor.user.personal_space_id)
    except NotFound:
        readable_space(actor, reference)
        raise _read_only(actor) from None


def _memberships(actor: Actor) -> QuerySet[Membership]:
    memberships = Membership.objects.filter(user_id=actor.user.id)
    return memberships if actor.space_limit is None else memberships.filter(space_id__in=actor.space_limit)


def _read_only(actor: Actor) -> Forbidden:
    return _refusal(actor, _("You may read this, but not change it."))


def _refusal(actor: Actor, reason: str) -> Forbidden:
    """An inspector's own rights aren't what is lacking, so they are told how to get those back."""
    if actor.inspector:
        reason = _("You are inspecting %(name)s, and can only read their data. Stop inspecting to act as yourself.")
        return Forbidden(reason % {"name": actor.user.name})
    return Forbidden(reason)


# Administration. None of it gives a right to read content.


def visible_spaces(actor: Actor) -> QuerySet[Space]:
    """Returns the spaces whose names and members the actor may see."""
    return readable_spaces(actor) | _tenant_spaces(actor)


def managed_spaces(actor: Actor) -> QuerySet[Space]:
    """Returns the spaces whose settings and members the actor may change."""
    if not actor.is_person:
        return Space.objects.none()
    owned = _memberships(actor).filter(role=Role.OWNER).values("space_id")
    return Space.objects.filter(id__in=owned) | _tenant_spaces(actor)


def managed_space(actor: Actor, reference: Reference) -> Space:
    space = find_space(visible_spaces(actor), reference)
    require_person(actor)
    if not managed_spaces(actor).filter(id=space.id).exists():
        raise Forbidden(_("Only an owner of the space or a tenant admin may do this."))
    return space


def space_to_remove_from(actor: Actor, reference: Reference, username: str) -> Space:
    """Anyone may leave a space; removing someone else is managing it."""
    if actor.is_person and username == actor.user.username:
        return find_space(visible_spaces(actor), reference)
    return managed_space(actor, reference)


def visible_memberships(actor: Actor) -> QuerySet[Membership]:
    if actor.user.application_id:
        # An application's end users don't learn who works behind it.
        return _memberships(actor)
    return Membership.objects.filter(space__in=visible_spaces(actor))


def colleagues(actor: Actor) -> QuerySet[User]:
    """Returns the people of the actor's tenant who log in."""
    if not actor.is_person:
        return User.objects.none()
    return User.objects.filter(tenant_id=actor.user.tenant_id, application=None)


def require_power_over(actor: Actor, user: User) -> None:
    """A tenant admin who could set a superuser's password would become one."""
    require_tenant_admin(actor)
    if user.is_superuser and not actor.is_superuser:
        raise Forbidden(_("Only a superuser may change a superuser."))


def visible_keys(actor: Actor) -> QuerySet[AgentKey]:
    require_person(actor)
    visible = Q(user=actor.user)
    if actor.is_tenant_admin:
        visible |= Q(application__tenant_id=actor.user.tenant_id)
    return AgentKey.objects.filter(visible)


def keys_known_of(actor: Actor, user: User) -> QuerySet[AgentKey]:
    """A tenant admin knows what a colleague's keys may do, and from when to when. Only `visible_keys` show more."""
    require_tenant_admin(actor)
    return AgentKey.objects.filter(user=user, user__tenant_id=actor.user.tenant_id)


def visible_applications(actor: Actor | Delegate) -> QuerySet[Application]:
    if isinstance(actor, Delegate):
        return Application.objects.filter(id=actor.application.id)
    if actor.is_tenant_admin:
        return Application.objects.filter(tenant_id=actor.user.tenant_id)
    return inspected_applications(actor)


def inspected_applications(actor: Actor) -> QuerySet[Application]:
    return Application.objects.filter(inspectors=actor.user) if actor.is_person else Application.objects.none()


def managed_application(actor: Actor | Delegate, application_id: Reference) -> Application:
    application = get(visible_applications(actor), application_id)
    if isinstance(actor, Actor):
        require_tenant_admin(actor)
    return application


def visible_managed_users(actor: Actor | Delegate) -> QuerySet[User]:
    return User.objects.filter(application__in=visible_applications(actor))


def erasable_user(actor: Actor | Delegate, user_id: Reference) -> User:
    """A person may erase themself, a tenant admin anyone of the tenant, and an application its own users."""
    if isinstance(actor, Delegate):
        return get(visible_managed_users(actor), user_id)
    require_person(actor)
    if as_uuid(user_id) == actor.user.id:
        return actor.user
    require_tenant_admin(actor)
    user = get(User.objects.filter(tenant_id=actor.user.tenant_id), user_id)
    require_power_over(actor, user)
    return user


def require_right_to_export(actor: Actor | Delegate, managed_user: User) -> None:
    """An export is content, which being a tenant admin gives no right to."""
    readers = visible_applications(actor) if isinstance(actor, Delegate) else inspected_applications(actor)
    if not readers.filter(users=managed_user).exists():
        raise Forbidden(_("Only the application's keys and inspectors may export its users' data."))


def listable_spaces(actor: Actor, application: Application) -> QuerySet[Space]:
    """Listing a space lets the application's keys read it, so an admin may add only what they read themself."""
    return readable_spaces(actor) | Space.objects.filter(id__in=application.spaces.values("id"))


def applications_reading(actor: Actor, space: Space, *, cut_off: bool = False) -> QuerySet[Application]:
    """Whoever sees a space's members sees these too. An application's end users don't learn of the others."""
    if actor.user.application_id:
        return Application.objects.none()
    return (space.closed_to if cut_off else space.listed_by).all()


def applications_known_by_name(actor: Actor) -> QuerySet[Application]:
    """Returns the visible applications, and those that `applications_reading` shows for some space."""
    require_person(actor)
    spaces = visible_spaces(actor)
    beside = Application.objects.filter(Q(spaces__in=spaces) | Q(cut_off_from__in=spaces))
    return Application.objects.filter(Q(id__in=visible_applications(actor)) | Q(id__in=beside))


def require_right_to_readmit(actor: Actor, space: Space) -> None:
    """If being a tenant admin were enough, any save of the application's old list would undo an owner's decision."""
    require_person(actor)
    if not _memberships(actor).filter(space=space, role=Role.OWNER).exists():
        reason = _("The application was cut off from %(space)s. Only an owner of that space may let it back in.")
        raise Forbidden(reason % {"space": space})


def visible_audit_events(actor: Actor) -> QuerySet[AuditEvent]:
    """A person sees their own acts, and all acts in the spaces that they manage or managed last."""
    require_person(actor)
    visible = Q(user=actor.user) | Q(space_id__in=managed_spaces(actor).values("id"))
    visible |= Q(space_id__in=erased_spaces(actor).values("id"))
    if actor.is_tenant_admin:
        visible |= Q(space_id=None)  # The acts outside any space.
    return AuditEvent.objects.filter(visible, tenant_id=actor.user.tenant_id)


def erased_spaces(actor: Actor) -> QuerySet[ErasedSpace]:
    """Returns the erased shared spaces that the actor owned. A tenant admin gets all of the tenant's."""
    require_person(actor)
    erased = ErasedSpace.objects.filter(tenant_id=actor.user.tenant_id)
    return erased if actor.is_tenant_admin else erased.filter(owners=actor.user)


def overseen_tenants(actor: Actor) -> QuerySet[Tenant]:
    """Returns the tenants whose usage figures the actor may see."""
    require_admin(actor)
    return Tenant.objects.all() if actor.is_superuser else Tenant.objects.filter(id=actor.user.tenant_id)


def _tenant_spaces(actor: Actor) -> QuerySet[Space]:
    if not actor.is_tenant_admin:
        return Space.objects.none()
    return Space.objects.filter(tenant_id=actor.user.tenant_id, kind=Space.Kind.SHARED)


# Acts that depend on who the actor is, not on a row


def require_person(actor: Actor) -> None:
    if not actor.is_person:
        raise _refusal(actor, _("An agent key may not do this. Log in as a person."))


def require_tenant_admin(actor: Actor) -> None:
    require_person(actor)
    if not actor.is_tenant_admin:
        raise Forbidden(_("Only a tenant admin may do this."))


def require_admin(actor: Actor) -> None:
    if not actor.is_superuser:
        require_tenant_admin(actor)


def require_reviewer(actor: Actor, space: Space) -> None:
    """Where every memory waits for review, an agent that accepted its own would defeat the rule."""
    if space.policy.hold_for_review:
        require_person(actor)


def require_superuser(actor: Actor) -> None:
    if not actor.is_superuser:
        raise _refusal(actor, _("Only a superuser may do this."))


def require_personal_space(actor: Actor) -> None:
    if not actor.reaches_personal_space:
        raise Forbidden(_("This key is limited to other spaces than the personal one."))


def may_delete_for_good(actor: Actor) -> bool:
    """A person may, and an application for its users. A write key removes only live history and what can return."""
    return actor.is_person or (actor.key is not None and actor.key.scope == AgentKey.Scope.DELEGATE)


def require_right_to_delete_rounds(actor: Actor, space_id: UUID, *, imported: bool = False) -> None:
    """A write key may clear its own user's live streams, and nothing else."""
    if space_id != actor.user.personal_space_id or (imported and not may_delete_for_good(actor)):
        require_person(actor)


def require_space_maker(actor: Actor) -> None:
    if not actor.may_write or actor.space_limit is not None or actor.user.application_id:
        raise _refusal(actor, _("This key may not make spaces."))


# Looking up one row among those allowed


def get(rows: QuerySet[M], row_id: Reference) -> M:
    found = rows.filter(pk=uuid).order_by()[:1] if (uuid := as_uuid(row_id)) else ()
    for row in found:
        return row
    raise NotFound(rows.model._meta.verbose_name or "")


def find_space(spaces: QuerySet[Space], reference: Reference) -> Space:
    if as_uuid(reference):
        return get(spaces, reference)
    if space := spaces.filter(slug=check_storable("space", str(reference))).first():
        return space
    raise NotFound(_("space"))


def as_uuid(reference: Reference) -> UUID | None:
    try:
        return reference if isinstance(reference, UUID) else UUID(reference)
    except ValueError:
        return None
