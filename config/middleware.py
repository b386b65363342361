import logging
import re
import time
import uuid

from django.http import HttpRequest, HttpResponseBase

from config.metrics import count_request
from config.runtime.logs import request_id
from memory.admin.base.middleware import Responder
from memory.core import admission
from memory.identity.models import User

logger = logging.getLogger("daybook.requests")

_ACCEPTABLE_ID = re.compile(r"[A-Za-z0-9_.-]{8,64}")
_ADMITTED_BY_TOKEN = re.compile(r"/mcp$|/api/v1/(?!auth/|schema$|docs$)")


def observe_requests(get_response: Responder) -> Responder:
    """Gives each request an id, and logs and counts it by its route's pattern: a path may hold names."""

    def middleware(request: HttpRequest) -> HttpResponseBase:
        offered = request.headers.get("X-Request-ID", "")
        token = request_id.set(offered if _ACCEPTABLE_ID.fullmatch(offered) else uuid.uuid4().hex)
        started = time.perf_counter()
        try:
            response = get_response(request)
            response["X-Request-ID"] = request_id.get()
            seconds, status = time.perf_counter() - started, response.status_code
            route = f"/{request.resolver_match.route}" if request.resolver_match else None
            count_request(method=request.method, route=route, status=status, seconds=seconds)
            fields = {"method": request.method, "route": route, "status": status, "ms": round(seconds * 1000, 1)}
            logger.info("%(method)s %(route)s %(status)s %(ms)s ms", fields, extra={"fields": fields})
            return response
        finally:
            request_id.reset(token)

    return middleware


def admit_visitors(get_response: Responder) -> Responder:
    """Gives a place to the requests that authentication never sees: pages, logins and health checks."""

    def middleware(request: HttpRequest) -> HttpResponseBase:
        if request.path in ("/healthz", "/metrics"):
            admission.admit("monitors", request.path)
        elif not _ADMITTED_BY_TOKEN.match(request.path):
            if isinstance(request.user, User):
                admission.admit(request.user.tenant_id, request.user.id)
            else:
                admission.admit("strangers", request.META.get("REMOTE_ADDR"))
        return get_response(request)

    return middleware
