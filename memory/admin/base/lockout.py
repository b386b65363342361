from typing import Any

from django.http import HttpRequest, HttpResponse
from django.utils.translation import gettext as _

from memory.admin.base.site import show
from memory.api.base.errors import error_response
from memory.identity.people.login import locked_out


def lockout_response(request: HttpRequest, *_details: Any) -> HttpResponse:
    """What django-axes answers after too many wrong passwords."""
    error = locked_out()
    if request.path.startswith("/api/"):
        return error_response(error)
    response = show(
        request, "memory/admin/base/public.html", title=_("That didn't work"), intro=error.message, status=429
    ).render()
    response["Retry-After"] = error.retry_after
    return response
