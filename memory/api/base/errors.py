"""Turns exceptions into HTTP responses."""

import logging

from django.core.exceptions import RequestDataTooBig, SuspiciousOperation
from django.db import InterfaceError, OperationalError
from django.http import HttpRequest, JsonResponse
from django.http.multipartparser import MultiPartParserError
from django.utils.translation import gettext as _

from memory.core import disk
from memory.core.errors import DaybookError, Invalid, NotFound, RateLimited, TooLarge, Unauthenticated, Unavailable

logger = logging.getLogger(__name__)


class MethodNotAllowed(DaybookError):
    status = 405
    code = "method_not_allowed"


def as_outage(error: BaseException) -> Unavailable | None:
    is_the_database = isinstance(error, OperationalError | InterfaceError)
    if disk.is_to_blame(error) or (is_the_database and disk.is_low()):
        logger.error("The disk is full.")
        return disk.DiskFull()
    if is_the_database:
        logger.error("The database failed: %s", type(error.__cause__ or error).__name__)
        return Unavailable(_("The database is not answering. Try again shortly."))
    return error if isinstance(error, Unavailable) else None


def as_domain_error(error: Exception) -> DaybookError:
    if outage := as_outage(error):
        return outage
    match error:
        case DaybookError():
            return error
        case RequestDataTooBig():
            return TooLarge(_("The request is too large."))
        case MultiPartParserError() | SuspiciousOperation():
            return Invalid("request", _("It could not be read."))
    logger.error("A request failed.", exc_info=error)
    return DaybookError(_("Something went wrong in Daybook. The server's log has the details."))


def error_response(error: DaybookError) -> JsonResponse:
    body = {"code": error.code, "message": error.message} | ({"details": error.details} if error.details else {})
    response = JsonResponse(body, status=error.status)
    if isinstance(error, RateLimited):
        response["Retry-After"] = error.retry_after
    if isinstance(error, Unauthenticated):
        response["WWW-Authenticate"] = "Bearer"
    return response


def no_such_route(request: HttpRequest) -> JsonResponse:
    return error_response(NotFound("route"))


no_such_route.csrf_exempt = True  # type: ignore[attr-defined]
