import hashlib
import secrets
from collections.abc import Sequence
from datetime import timedelta

from django.db import transaction
from django.db.models import QuerySet
from django.utils import timezone
from oauth2_provider import models as oauth

from memory.core.errors import Unauthenticated
from memory.identity import keys
from memory.identity.access import Actor, Reference
from memory.identity.models import AgentKey, User

TOKEN_PREFIX = "dbo_"
UNUSED_CLIENTS_ARE_KEPT = timedelta(days=7)


@transaction.atomic
def consent(actor: Actor, *, client: oauth.Application, scope: str, spaces: Sequence[Reference] | None) -> AgentKey:
    """Replaces any earlier consent to this client, so that an old token never gains the rights of a new one."""
    for earlier in live_consents(actor.user, client):
        keys.revoke_key(actor, key_id=earlier.id)
    issued = {"user": actor.user, "application": client}
    oauth.RefreshToken.objects.filter(**issued).delete()
    oauth.AccessToken.objects.filter(**issued).delete()
    for older_code in oauth.Grant.objects.filter(**issued).order_by("-id")[1:]:
        older_code.delete()
    key = keys.create_key(actor, name=client_name(client), scope=scope, spaces=spaces).key
    key.oauth_client_id, key.prefix = client.client_id, "OAuth"
    key.save(update_fields=["oauth_client_id", "prefix"])
    return key


def client_name(client: oauth.Application) -> str:
    return " ".join("".join(c if c.isprintable() else " " for c in client.name).split())[:100] or "MCP client"


def live_consents(user: User, client: oauth.Application) -> QuerySet[AgentKey]:
    return AgentKey.objects.filter(user=user, user__is_active=True, oauth_client_id=client.client_id, revoked_at=None)


def new_access_token(request: object) -> str:
    return TOKEN_PREFIX + secrets.token_hex(24)


def actor_for_access_token(token: str, *, resource: str) -> Actor:
    tokens = oauth.AccessToken.objects.filter(token_checksum=hashlib.sha256(token.encode()).hexdigest())
    found = tokens.select_related("user", "application").first()
    if found and found.user and found.is_valid() and found.allows_audience(resource):
        for key in live_consents(found.user, found.application)[:1]:
            keys.record_use(key)
            if not found.allow_scopes(["write"]):
                key.scope = AgentKey.Scope.READ  # A client may narrow its own token when it renews it.
            return Actor(found.user, key)
    raise Unauthenticated("The token is wrong, revoked or expired.")


def delete_expired() -> int:
    """Deletes expired tokens, and the clients that registered and were never given consent."""
    oauth.clear_expired()
    consented = AgentKey.objects.exclude(oauth_client_id="").values("oauth_client_id")
    old = oauth.Application.objects.filter(created__lt=timezone.now() - UNUSED_CLIENTS_ARE_KEPT)
    return int(old.exclude(client_id__in=consented).delete()[0])
