"""A person logs in with a password, and gets a pair of JWTs."""

from dataclasses import dataclass
from typing import Any

from django.conf import settings
from django.contrib.auth import authenticate, user_logged_in
from django.http import HttpRequest
from django.utils.translation import gettext as _
from rest_framework.exceptions import AuthenticationFailed
from rest_framework_simplejwt.authentication import JWTAuthentication
from rest_framework_simplejwt.exceptions import TokenError
from rest_framework_simplejwt.tokens import AccessToken, RefreshToken

from memory.core.errors import RateLimited, Unauthenticated
from memory.identity.access import Actor
from memory.identity.models import User

GENERATION_CLAIM = "generation"


@dataclass(frozen=True)
class TokenPair:
    access: str
    refresh: str


def log_in(request: HttpRequest, *, username: str, password: str) -> TokenPair:
    user = authenticate(request, username=username, password=password)
    if not isinstance(user, User):
        raise Unauthenticated(_("Wrong username or password."))
    # Among other things, this makes the lockout forget earlier mistakes.
    user_logged_in.send(sender=User, request=request, user=user)
    return _issue(user)


def refresh_tokens(request: HttpRequest, *, refresh: str) -> TokenPair:
    return _issue(_holder(RefreshToken, refresh))


def actor_for_token(token: str) -> Actor:
    return Actor(_holder(AccessToken, token))


def locked_out() -> RateLimited:
    return RateLimited(
        _("Too many wrong passwords. Try again in %(minutes)s minutes.")
        % {"minutes": settings.DAYBOOK_LOCKOUT_MINUTES},
        retry_after=settings.DAYBOOK_LOCKOUT_MINUTES * 60,
        code="locked_out",
    )


def _issue(user: User) -> TokenPair:
    refresh = RefreshToken.for_user(user)
    refresh[GENERATION_CLAIM] = user.login_generation
    return TokenPair(access=str(refresh.access_token), refresh=str(refresh))


def _holder(kind: type[AccessToken] | type[RefreshToken], token: Any) -> User:
    """Reads the user every time, so that deactivation or a new password ends a token at once."""
    try:
        claims = kind(token)
        user: User = JWTAuthentication().get_user(claims)  # type: ignore[assignment]
        if claims.get(GENERATION_CLAIM, 0) == user.login_generation:
            return user
    except (TokenError, AuthenticationFailed):
        pass
    raise Unauthenticated("The token is wrong or has expired.")
