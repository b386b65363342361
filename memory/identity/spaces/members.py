from django.db import transaction
from django.db.models import Exists, OuterRef, QuerySet
from django.utils.translation import gettext as _

from memory.core.errors import Conflict, Forbidden, NotFound
from memory.core.validators import check_choice, check_storable
from memory.identity import access, audit
from memory.identity.access import Actor, Reference
from memory.identity.models import Membership, Role, Space, User
from memory.identity.people.services import find_colleague, get_user
from memory.identity.spaces.services import lock_space


def list_members(actor: Actor, *, space: Reference) -> QuerySet[Membership]:
    found = access.find_space(access.visible_spaces(actor), space)
    return access.visible_memberships(actor).filter(space=found).select_related("user").order_by("user__username")


def list_memberships_of(actor: Actor, *, user_id: Reference) -> QuerySet[Membership]:
    """Returns a person's places in shared spaces."""
    held = access.visible_memberships(actor).filter(user=get_user(actor, user_id=user_id))
    return held.filter(space__kind=Space.Kind.SHARED).select_related("space").order_by("space__name", "id")


def list_candidates(actor: Actor, *, space: Reference) -> QuerySet[User]:
    """Returns the colleagues who could be added to the space."""
    present = list_members(actor, space=space).values("user_id")
    return access.colleagues(actor).filter(is_active=True).exclude(id__in=present).order_by("username")


def get_member(actor: Actor, *, space: Reference, username: str) -> Membership:
    if member := list_members(actor, space=space).filter(user__username=check_storable("username", username)).first():
        return member
    raise NotFound(_("member"))


@transaction.atomic
def add_member(actor: Actor, *, space: Reference, username: str, role: str) -> Membership:
    found = _lock_shared(access.managed_space(actor, space))
    user, role = find_colleague(actor, username), check_choice("role", role, Role.values)
    member, created = Membership.objects.get_or_create(space=found, user=user, defaults={"role": role})
    if not created:
        raise Conflict(_("%(name)s is already a member.") % {"name": username})
    audit.record(actor, "member.add_self" if user == actor.user else "member.add", member, user=user.id, role=role)
    return member


@transaction.atomic
def change_role(actor: Actor, *, space: Reference, username: str, role: str) -> Membership:
    found = _lock_shared(access.managed_space(actor, space))
    member = get_member(actor, space=found.id, username=username)
    if check_choice("role", role, Role.values) != Role.OWNER:
        _refuse_last_owner(actor, member)
    before = audit.snapshot(member, "role")
    member.role = role
    member.save(update_fields=["role"])
    changes = audit.changes_since(before, member)
    audit.record(actor, "member.change_role", member, user=member.user_id, role=role, changes=changes)
    return member


@transaction.atomic
def remove_member(actor: Actor, *, space: Reference, username: str) -> None:
    found = _lock_shared(access.space_to_remove_from(actor, space, username))
    member = get_member(actor, space=found.id, username=username)
    _refuse_last_owner(actor, member)
    audit.record(actor, "member.remove", member, user=member.user_id, role=member.role)
    member.delete()


def owned_alone(user: User) -> QuerySet[Space]:
    """Returns the spaces that would have no active owner without the user. A deactivated one can't manage a space."""
    others = Membership.objects.filter(space=OuterRef("id"), role=Role.OWNER, user__is_active=True).exclude(user=user)
    return _owned(user).filter(~Exists(others)).order_by("name")


def require_other_owners(user: User) -> None:
    """Locks the user's spaces as leaving does, so that two owners can't each go in the belief that the other stays."""
    list(_owned(user).select_for_update(of=["self"], no_key=True).order_by("id"))
    if orphans := list(owned_alone(user)):
        reason = _("A space keeps at least one owner. Appoint another, or erase the space: %(names)s.")
        raise Conflict(
            reason % {"names": ", ".join(map(str, orphans))}, details={"spaces": [space.id for space in orphans]}
        )


def _owned(user: User) -> QuerySet[Space]:
    return Space.objects.filter(kind=Space.Kind.SHARED, memberships__user=user, memberships__role=Role.OWNER)


def _lock_shared(space: Space) -> Space:
    """The space is locked, so that two owners can't each leave in the belief that the other stays."""
    if space.is_personal:
        raise Forbidden(_("A personal space can't be shared."))
    return lock_space(space)


def _refuse_last_owner(actor: Actor, member: Membership) -> None:
    if not owned_alone(member.user).filter(id=member.space_id).exists():
        return
    if member.user == actor.user:
        reason = _("You are the only active owner of %(space)s. First make someone else an owner, or erase the space.")
    else:
        reason = _("%(name)s is the only active owner of %(space)s. First make someone else an owner.")
    raise Conflict(reason % {"name": member.user, "space": member.space})
