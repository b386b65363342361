import secrets
from dataclasses import dataclass
from datetime import timedelta
from uuid import UUID

from django.db import transaction
from django.db.models import QuerySet
from django.urls import reverse
from django.utils import timezone as clock
from django.utils.translation import gettext as _

from memory.core.errors import NotFound
from memory.core.validators import check_name
from memory.identity import access, audit
from memory.identity.access import Actor, Reference
from memory.identity.keys import hash_secret
from memory.identity.models import Invitation, User
from memory.identity.people import services as people

LIFETIME = timedelta(days=7)


@dataclass(frozen=True)
class NewInvitation:
    id: UUID
    path: str


def list_invitations(actor: Actor) -> QuerySet[Invitation]:
    access.require_tenant_admin(actor)
    return _live().filter(tenant_id=actor.user.tenant_id).order_by("-created_at", "id")


@transaction.atomic
def invite(actor: Actor, *, invitee: str, is_tenant_admin: bool = False) -> NewInvitation:
    access.require_tenant_admin(actor)
    token = secrets.token_urlsafe(24)
    invitation = Invitation.objects.create(
        tenant_id=actor.user.tenant_id,
        inviter=actor.user,
        invitee=check_name("invitee", invitee),
        is_tenant_admin=is_tenant_admin,
        digest=hash_secret(token),
        expires_at=clock.now() + LIFETIME,
    )
    audit.record(actor, "invitation.create", invitation, tenant_admin=is_tenant_admin)
    return NewInvitation(invitation.id, reverse("join", args=[token]))


@transaction.atomic
def withdraw(actor: Actor, *, invitation_id: Reference) -> None:
    invitation = access.get(list_invitations(actor), invitation_id)
    audit.record(actor, "invitation.withdraw", invitation)
    invitation.delete()


def find(token: str) -> Invitation:
    if invitation := _live().filter(digest=hash_secret(token)).first():
        return invitation
    raise NotFound(_("invitation"))


@transaction.atomic
def accept(token: str, *, username: str, password: str, email: str = "", timezone: str | None = None) -> User:
    invitation = find(token)
    if not Invitation.objects.filter(id=invitation.id).delete()[0]:  # Someone else used it this very moment.
        raise NotFound(_("invitation"))
    return people.create_user(
        Actor(invitation.inviter),
        username=username,
        password=password,
        email=email,
        timezone=timezone,
        is_tenant_admin=invitation.is_tenant_admin,
    )


def _live() -> QuerySet[Invitation]:
    """An invitation is only as good as its inviter's rights."""
    return Invitation.objects.filter(expires_at__gt=clock.now(), inviter__is_active=True, inviter__is_tenant_admin=True)
