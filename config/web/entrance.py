"""For each request, the web server takes the body, waits for a place, calls Django, and sends the reply."""

from collections.abc import Iterable
from contextlib import ExitStack, suppress
from io import BytesIO
from ipaddress import ip_address
from wsgiref.types import StartResponse, WSGIApplication, WSGIEnvironment

from django.conf import settings
from django.contrib.auth import get_user
from django.contrib.sessions.backends.db import SessionStore
from django.core.exceptions import DisallowedHost
from django.core.handlers.wsgi import WSGIRequest
from django.db import connection
from django.http import FileResponse, StreamingHttpResponse, parse_cookie

from config.web import bodies
from config.web.downloads import Download
from memory.api.base.errors import as_domain_error, error_response
from memory.core.admission import Place, current_place
from memory.core.errors import Unauthenticated
from memory.identity.authentication import identify


def answer(django: WSGIApplication, environ: WSGIEnvironment, start_response: StartResponse) -> Iterable[bytes]:
    if settings.DAYBOOK_PUBLIC_URL:
        # The last entry is the one that our own proxy added. Login lockouts go by this address.
        with suppress(ValueError):
            environ["REMOTE_ADDR"] = str(ip_address(environ.get("HTTP_X_FORWARDED_FOR", "").split(",")[-1].strip()))
    place = Place()
    with bodies.Body(environ["wsgi.input"]) as body, ExitStack() as held:
        held.callback(place.leave)
        current_place.set(place)
        try:
            bodies.take(environ, body, has_credentials=lambda: _has_credentials(environ, place))
            _wait_for_a_place(environ, place)
            response = django(environ, start_response)
            if isinstance(response, StreamingHttpResponse) and not isinstance(response, FileResponse):
                response = Download(response, place)
                held.pop_all()
            return response
        except Exception as error:
            connection.close()
            refusal = error_response(as_domain_error(error))
            start_response(
                f"{refusal.status_code} {refusal.reason_phrase}", [*refusal.items(), ("Connection", "close")]
            )
            return [refusal.content]


def _wait_for_a_place(environ: WSGIEnvironment, place: Place) -> None:
    """Until it is known whose a request is, those with the same credentials count as one user's."""
    place.take("unidentified", (environ.get("HTTP_AUTHORIZATION"), _session_key(environ)))


def _has_credentials(environ: WSGIEnvironment, place: Place) -> bool:
    request = WSGIRequest(environ | {"wsgi.input": BytesIO()})
    request.session = SessionStore(_session_key(environ))
    _wait_for_a_place(environ, place)
    try:
        return get_user(request).is_authenticated or bool(identify(request))
    except (Unauthenticated, DisallowedHost):
        return False
    finally:
        connection.close()
        place.leave()


def _session_key(environ: WSGIEnvironment) -> str | None:
    return parse_cookie(environ.get("HTTP_COOKIE", "")).get(settings.SESSION_COOKIE_NAME)
