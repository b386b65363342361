from typing import Any

from django.http import HttpRequest, HttpResponse
from django.utils.translation import gettext as _

from memory.pages.site import show
from memory.people.login import locked_out
from memory.rest.errors import error_response


def lockout_response(request: HttpRequest, *_details: Any) -> HttpResponse:
    """What django-axes answers after too many wrong passwords."""
    error = locked_out()
    if request.path.startswith("/api/"):
        return error_response(error)
    response = show(request, "pages/public.html", title=_("That didn't work"), intro=error.message, status=429).render()
    response["Retry-After"] = error.retry_after
    return response
