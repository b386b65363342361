"""The people of one tenant can log in by OpenID Connect."""

from collections.abc import Mapping
from functools import cache
from typing import Any

from django.conf import settings
from django.db import transaction
from django.utils.translation import gettext as _

from memory.core.errors import Forbidden, NotFound
from memory.identity import audit
from memory.identity.access import Actor
from memory.identity.models import Identity, Tenant, User
from memory.identity.people.services import save_person


def provider() -> Any:
    if not settings.DAYBOOK_OIDC_ISSUER:
        raise NotFound(_("page"))
    return _client(settings.DAYBOOK_OIDC_ISSUER, settings.DAYBOOK_OIDC_CLIENT_ID, settings.DAYBOOK_OIDC_CLIENT_SECRET)


@cache
def _client(issuer: str, client_id: str, secret: str) -> Any:
    from authlib.integrations.django_client import OAuth  # Loaded on use: most installations have no provider.

    return OAuth().register(
        "oidc",
        client_id=client_id,
        client_secret=secret,
        server_metadata_url=f"{issuer.rstrip('/')}/.well-known/openid-configuration",
        client_kwargs={"scope": "openid email", "code_challenge_method": "S256", "default_timeout": 10},
    )


@transaction.atomic
def user_for(claims: Mapping[str, Any]) -> User:
    """`claims` are those of a validated ID token."""
    who = {"issuer": claims["iss"], "subject": claims["sub"]}
    identity = Identity.objects.filter(**who).select_related("user").first()
    user = identity.user if identity else _first_login(claims)
    if user is None or not user.is_active:
        raise Forbidden(_("You have no account here. Ask an admin to add your email address as a username."))
    if identity is None:
        Identity.objects.update_or_create(user=user, defaults=who)
        audit.record(Actor(user), "user.link_identity", user)
    return user


def _first_login(claims: Mapping[str, Any]) -> User | None:
    """Matches by username, since people can edit their email field. A provider's second subject gets no account."""
    email = claims.get("email") if claims.get("email_verified") is True else None
    tenant = Tenant.objects.filter(slug=settings.DAYBOOK_OIDC_TENANT).first()
    if not email or tenant is None:
        return None
    # An older installation may have names that differ only in case, and there the exact one counts.
    exact = User.objects.filter(username=email)
    named = exact if exact.exists() else User.objects.filter(username__iexact=email).order_by("twin_number")
    if named.exists() or not settings.DAYBOOK_OIDC_CREATE_USERS:
        return named.filter(tenant=tenant).exclude(identity__issuer=claims["iss"]).first()
    user = User(tenant=tenant, email=email, timezone=settings.DAYBOOK_MACHINE_ZONE)
    user.set_unusable_password()
    save_person(user, email)
    audit.record(Actor(user), "user.create", user, via="single sign-on")
    return user
