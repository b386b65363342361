from collections.abc import Callable

from django.conf import settings
from django.http import HttpRequest, HttpResponseBase
from django.middleware.locale import LocaleMiddleware
from django.utils import translation

Responder = Callable[[HttpRequest], HttpResponseBase]

# Alpine evaluates its attributes, and Unfold styles inline. No `form-action`: an OAuth consent redirects to its client.
POLICY = (
    "default-src 'self'; script-src 'self' 'unsafe-eval'; style-src 'self' 'unsafe-inline'; img-src 'self' data:; "
    "object-src 'none'; base-uri 'none'; frame-ancestors 'none'"
)


class PageLocaleMiddleware(LocaleMiddleware):
    """Pages follow the browser's language. Programs get errors in English, so that they read the same everywhere."""

    def process_request(self, request: HttpRequest) -> None:
        if "Authorization" in request.headers or request.path.startswith("/api/"):
            translation.activate(settings.LANGUAGE_CODE)
        else:
            super().process_request(request)


def content_security_policy(get_response: Responder) -> Responder:
    def middleware(request: HttpRequest) -> HttpResponseBase:
        response = get_response(request)
        response.setdefault("Content-Security-Policy", POLICY)
        return response

    return middleware
