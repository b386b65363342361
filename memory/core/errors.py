"""Services raise these errors, and the API, the admin and the command line each render them in one place."""

from typing import Any

from django.utils.translation import gettext as _
from django_stubs_ext import StrOrPromise


class DaybookError(Exception):
    status = 500
    code = "server_error"

    def __init__(self, message: StrOrPromise, *, code: str = "", details: dict[str, Any] | None = None) -> None:
        super().__init__(str(message))
        self.message = str(message)
        self.code = code or self.code
        self.details = details


class Invalid(DaybookError):
    status = 400
    code = "invalid"

    def __init__(self, field: str, reason: StrOrPromise, *, code: str = "") -> None:
        super().__init__(f"{field}: {reason}", code=code, details={field: [str(reason)]})


class Unauthenticated(DaybookError):
    status = 401
    code = "unauthenticated"


class Forbidden(DaybookError):
    """The actor can see the thing, but may not do this to it."""

    status = 403
    code = "forbidden"


class NotFound(DaybookError):
    """The thing is missing or hidden, and the two must look the same."""

    status = 404
    code = "not_found"

    def __init__(self, what: StrOrPromise) -> None:
        super().__init__(_("No such %(what)s.") % {"what": what})


class Conflict(DaybookError):
    status = 409
    code = "conflict"


class TooLarge(DaybookError):
    status = 413
    code = "too_large"

    @classmethod
    def of(cls, field: str, reason: StrOrPromise) -> "TooLarge":
        return cls(f"{field}: {reason}", details={field: [str(reason)]})


class RateLimited(DaybookError):
    status = 429
    code = "rate_limited"

    def __init__(self, message: StrOrPromise, *, retry_after: int, code: str = "") -> None:
        super().__init__(message, code=code)
        self.retry_after = retry_after


class Unavailable(DaybookError):
    """A store or a model is down. This must never be shown as an empty result."""

    status = 503
    code = "unavailable"
