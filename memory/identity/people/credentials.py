"""These functions end for good whatever lets someone in as a person, or on that person's word."""

from datetime import timedelta

from django.conf import settings
from django.db.models import F
from django.utils import timezone
from oauth2_provider import models as oauth

from memory.identity.models import AgentKey, AuditEvent, Invitation, User


def end_all(user: User) -> None:
    """Ends the user's sessions, JWTs, keys and connectors, and the links made for them and by them."""
    User.objects.filter(id=user.id).update(
        login_generation=F("login_generation") + 1, reset_generation=F("reset_generation") + 1
    )
    AgentKey.objects.filter(user=user, revoked_at=None).update(revoked_at=timezone.now())
    for issued in (oauth.Grant, oauth.RefreshToken, oauth.AccessToken):
        issued.objects.filter(user=user).delete()
    end_links_made_by(user)


def end_links_made_by(admin: User) -> None:
    """A reset link isn't stored, so all those of each person for whom they made one end together."""
    Invitation.objects.filter(inviter=admin).delete()
    since = timezone.now() - timedelta(seconds=settings.PASSWORD_RESET_TIMEOUT)
    made = AuditEvent.objects.filter(user=admin, action="user.make_reset_link", created_at__gte=since)
    User.objects.filter(id__in=made.values("target_id")).update(reset_generation=F("reset_generation") + 1)
