"""Request ids, and log lines as JSON that hold none of users' text."""

import json
import logging
import re
import time
import traceback
import uuid
from collections.abc import Callable
from contextvars import ContextVar
from datetime import UTC, datetime

from django.http import HttpRequest, HttpResponseBase

logger = logging.getLogger("daybook.requests")

_request_id: ContextVar[str] = ContextVar("request_id", default="")
_ACCEPTABLE_ID = re.compile(r"[A-Za-z0-9_.-]{8,64}")

Responder = Callable[[HttpRequest], HttpResponseBase]


def request_log(get_response: Responder) -> Responder:
    """Middleware. It logs the route's pattern: the path and the query may hold names and search terms."""

    def middleware(request: HttpRequest) -> HttpResponseBase:
        offered = request.headers.get("X-Request-ID", "")
        token = _request_id.set(offered if _ACCEPTABLE_ID.fullmatch(offered) else uuid.uuid4().hex)
        started = time.perf_counter()
        try:
            response = get_response(request)
            response["X-Request-ID"] = _request_id.get()
            fields = {
                "method": request.method,
                "route": f"/{request.resolver_match.route}" if request.resolver_match else None,
                "status": response.status_code,
                "ms": round((time.perf_counter() - started) * 1000, 1),
            }
            logger.info("%(method)s %(route)s %(status)s %(ms)s ms", fields, extra={"fields": fields})
            return response
        finally:
            _request_id.reset(token)

    return middleware


class JsonFormatter(logging.Formatter):
    """An exception appears as its type and stack. Its message often quotes the data that caused it."""

    def format(self, record: logging.LogRecord) -> str:
        # Django's lines about a failed request spell out its path.
        message = "The request failed." if hasattr(record, "request") else record.getMessage()
        line = {
            "time": datetime.fromtimestamp(record.created, UTC).isoformat(timespec="milliseconds"),
            "level": record.levelname,
            "logger": record.name,
            **({"request_id": request_id} if (request_id := _request_id.get()) else {}),
            **getattr(record, "fields", {}),
        }
        if record.exc_info and (error := record.exc_info[1]):
            for quotation in filter(None, (repr(error), str(error))):
                message = message.replace(quotation, type(error).__name__)
            frames = traceback.walk_tb(error.__traceback__)
            line["exception"] = type(error).__name__
            line["stack"] = [f"{frame.f_code.co_filename}:{number} {frame.f_code.co_name}" for frame, number in frames]
        return json.dumps({**line, "message": message})
