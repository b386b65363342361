from typing import Any

from django.http import HttpRequest, HttpResponse
from django.shortcuts import render

from memory.pages.site import site
from memory.people.login import locked_out
from memory.rest.errors import error_response


def lockout_response(request: HttpRequest, *_details: Any) -> HttpResponse:
    """What django-axes answers after too many wrong passwords."""
    error = locked_out()
    if request.path.startswith("/api/"):
        return error_response(error)
    response = render(
        request, "pages/locked_out.html", {**site.each_context(request), "title": error.message}, status=429
    )
    response["Retry-After"] = error.retry_after
    return response
