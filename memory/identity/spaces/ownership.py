"""A shared space keeps an active owner. One who is deactivated can't manage it, and so doesn't count."""

from django.db.models import Exists, OuterRef, QuerySet
from django.utils.translation import gettext as _

from memory.core.errors import Conflict
from memory.identity.models.people import User
from memory.identity.models.spaces import Membership, Role, Space


def owned_alone(user: User) -> QuerySet[Space]:
    """The spaces that would have no active owner without them."""
    others = Membership.objects.filter(space=OuterRef("id"), role=Role.OWNER, user__is_active=True).exclude(user=user)
    return _owned(user).filter(~Exists(others)).order_by("name")


def require_other_owners(user: User) -> None:
    """Locks their spaces as leaving does, so that two owners can't each go in the belief that the other stays."""
    list(_owned(user).select_for_update(of=["self"], no_key=True).order_by("id"))
    if orphans := list(owned_alone(user)):
        reason = _("A space keeps at least one owner. Appoint another, or erase the space: %(names)s.")
        raise Conflict(
            reason % {"names": ", ".join(map(str, orphans))}, details={"spaces": [space.id for space in orphans]}
        )


def _owned(user: User) -> QuerySet[Space]:
    return Space.objects.filter(kind=Space.Kind.SHARED, memberships__user=user, memberships__role=Role.OWNER)
