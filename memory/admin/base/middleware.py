from collections.abc import Callable

from django.conf import settings
from django.http import HttpRequest, HttpResponseBase
from django.middleware.locale import LocaleMiddleware
from django.utils import translation

from memory.identity.models import User

Responder = Callable[[HttpRequest], HttpResponseBase]

# Alpine evaluates its attributes, and Unfold styles inline. No `form-action`: an OAuth consent redirects to its client.
POLICY = (
    "default-src 'self'; script-src 'self' 'unsafe-eval'; style-src 'self' 'unsafe-inline'; img-src 'self' data:; "
    "object-src 'none'; base-uri 'none'; frame-ancestors 'none'"
)
_FOR_PROGRAMS = ("/api/", "/mcp", "/healthz", "/metrics")


def page_language(request: HttpRequest) -> str:
    """Returns the language of the person's account or, if they have chosen none, of their browser."""
    chosen = request.user.language if isinstance(request.user, User) else ""
    return chosen or translation.get_language_from_request(request)


class PageLocaleMiddleware(LocaleMiddleware):
    """Pages are in the reader's language. Programs get errors in English, so that they read the same everywhere."""

    def process_request(self, request: HttpRequest) -> None:
        if "Authorization" in request.headers or request.path.startswith(_FOR_PROGRAMS):
            translation.activate(settings.LANGUAGE_CODE)
        else:
            super().process_request(request)  # For the error page, should the account be out of reach.
            translation.activate(language := page_language(request))
            request.LANGUAGE_CODE = language


def content_security_policy(get_response: Responder) -> Responder:
    def middleware(request: HttpRequest) -> HttpResponseBase:
        response = get_response(request)
        response.setdefault("Content-Security-Policy", POLICY)
        return response

    return middleware
