import json
from collections.abc import Iterable
from contextlib import suppress
from io import BytesIO
from ipaddress import ip_address
from wsgiref.types import StartResponse, WSGIEnvironment

from django.conf import settings
from django.core.wsgi import get_wsgi_application
from django.urls import get_resolver

LARGEST_CHUNKED_BODY = 32 * 2**20

_django = get_wsgi_application()
# Loaded now, so that the first request doesn't pay for importing every view.
get_resolver().url_patterns  # noqa: B018


def application(environ: WSGIEnvironment, start_response: StartResponse) -> Iterable[bytes]:
    if settings.DAYBOOK_PUBLIC_URL:
        # The last entry is the one that our own proxy added. Login lockouts go by this address.
        with suppress(ValueError):
            environ["REMOTE_ADDR"] = str(ip_address(environ.get("HTTP_X_FORWARDED_FOR", "").split(",")[-1].strip()))
    # Django takes a request without Content-Length for an empty one, so a chunked body is measured for it.
    if "HTTP_TRANSFER_ENCODING" in environ:
        body = environ["wsgi.input"].read(LARGEST_CHUNKED_BODY + 1)
        if len(body) > LARGEST_CHUNKED_BODY:
            message = f"A body over {LARGEST_CHUNKED_BODY // 2**20} MB needs a Content-Length header."
            start_response("413 Content Too Large", [("Content-Type", "application/json")])
            return [json.dumps({"code": "too_large", "message": message}).encode()]
        environ |= {"wsgi.input": BytesIO(body), "CONTENT_LENGTH": str(len(body))}
    return _django(environ, start_response)
