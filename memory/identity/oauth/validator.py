import re
from typing import Any

from django.http import HttpRequest
from oauth2_provider.oauth2_validators import OAuth2Validator

from memory.core import ratelimit
from memory.core.errors import RateLimited
from memory.identity.oauth.services import live_consents

LOOPBACK = re.compile(r"http://(localhost|127\.0\.0\.1|\[::1\])(:\d+)?(/|$)")
REGISTRATIONS = "60/hour"


class ConsentValidator(OAuth2Validator):
    """Tokens come only from a person's consent, and end with it."""

    def validate_grant_type(self, client_id: str, grant_type: str, *args: Any, **kwargs: Any) -> bool:
        allowed = grant_type in ("authorization_code", "refresh_token")
        return allowed and bool(super().validate_grant_type(client_id, grant_type, *args, **kwargs))

    def validate_redirect_uri(self, client_id: str, redirect_uri: str, *args: Any, **kwargs: Any) -> bool:
        return _is_private(redirect_uri) and bool(
            super().validate_redirect_uri(client_id, redirect_uri, *args, **kwargs)
        )

    def get_default_redirect_uri(self, client_id: str, *args: Any, **kwargs: Any) -> str | None:
        redirect_uri: str = super().get_default_redirect_uri(client_id, *args, **kwargs)
        return redirect_uri if _is_private(redirect_uri) else None

    def validate_refresh_token(self, refresh_token: str, client: Any, request: Any, *args: Any, **kwargs: Any) -> bool:
        valid = super().validate_refresh_token(refresh_token, client, request, *args, **kwargs)
        return bool(valid) and live_consents(request.user, client).exists()


def _is_private(redirect_uri: str) -> bool:
    """A code crosses the network only under TLS."""
    return not redirect_uri.lower().startswith("http:") or bool(LOOPBACK.match(redirect_uri))


class RegistrationRate:
    def has_permission(self, request: HttpRequest) -> bool:
        try:
            ratelimit.count(f"oauth-registration:{request.META.get('REMOTE_ADDR')}", REGISTRATIONS)
        except RateLimited:
            return False
        return True
