import sys

from django.http import HttpRequest, HttpResponse
from django.template.loader import render_to_string
from django.views import defaults

from memory.api.base.errors import as_outage, error_response


def server_error(request: HttpRequest) -> HttpResponse:
    """Answers an error that no view caught, in a page or before it. An outage is 503 here, as it is in the API."""
    error = sys.exception()
    if error is None or (outage := as_outage(error)) is None:
        return defaults.server_error(request)
    if request.path.startswith("/admin/") or "text/html" in request.headers.get("Accept", ""):
        return HttpResponse(render_to_string("503.html", {"message": outage.message}), status=outage.status)
    return error_response(outage)
