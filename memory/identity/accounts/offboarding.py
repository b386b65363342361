from dataclasses import dataclass
from datetime import timedelta

from django.db import transaction
from django.db.models import QuerySet
from django.utils import timezone
from django.utils.translation import gettext as _

from memory.core.errors import Invalid
from memory.identity import access, audit
from memory.identity.access import Actor, Reference
from memory.identity.models import AgentKey, Role, Space, User
from memory.identity.people import services as people
from memory.identity.spaces import members
from memory.identity.spaces.policy import check_days


@dataclass(frozen=True)
class Ties:
    user: User
    keys: int  # OAuth consents among them.
    spaces: list[Space]
    owned_alone: list[Space]


def get_ties(actor: Actor, *, user_id: Reference) -> Ties:
    user = people.get_user(actor, user_id=user_id)
    access.require_power_over(actor, user)
    spaces = access.managed_spaces(actor).filter(kind=Space.Kind.SHARED, memberships__user=user).order_by("name")
    keys = AgentKey.objects.filter(user=user, revoked_at=None)
    return Ties(user, keys.count(), list(spaces), list(members.owned_alone(user)))


@transaction.atomic
def offboard(actor: Actor, *, user_id: Reference, successor: str = "", erase_after_days: int | None = None) -> User:
    days = check_days("erase_after_days", erase_after_days)
    ties = get_ties(actor, user_id=user_id)
    if ties.user == actor.user:
        raise Invalid("user", _("Ask another admin to do this for you."))
    if ties.owned_alone and not _successors(actor, ties.user).filter(username=successor).exists():
        raise Invalid("successor", _("Choose an active colleague to take over the spaces that they own alone."))
    for space in ties.owned_alone:
        is_member = space.memberships.filter(user__username=successor).exists()
        appoint = members.change_role if is_member else members.add_member
        appoint(actor, space=space.id, username=successor, role=Role.OWNER)
    for space in ties.spaces:
        members.remove_member(actor, space=space.id, username=ties.user.name)
    user = people.update_user(actor, user_id=user_id, is_active=False, is_tenant_admin=False)
    user.inspects.clear()
    user.erase_at = timezone.now() + timedelta(days=days) if days else None
    user.save(update_fields=["erase_at"])
    audit.record(actor, "user.offboard", user, keys=ties.keys, spaces=len(ties.spaces), erase_after_days=days)
    return user


def _successors(actor: Actor, leaver: User) -> QuerySet[User]:
    return people.list_users(actor).filter(is_active=True).exclude(id=leaver.id)
