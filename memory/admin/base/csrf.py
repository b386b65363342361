from django.http import HttpRequest, HttpResponseBase
from django.utils.translation import gettext as _
from django.views import csrf
from django.views.decorators.cache import never_cache
from django.views.decorators.csrf import requires_csrf_token

from memory.admin.base import tickets
from memory.admin.base.refusals import CSRF_FAILED, to_sign_in
from memory.admin.base.sending import SendAgain
from memory.admin.base.site import show_error


@never_cache
@requires_csrf_token
def csrf_failure(request: HttpRequest, reason: str = "") -> HttpResponseBase:
    """A new login changes the CSRF token, which would cost every other tab what was typed there."""
    ticket = tickets.posted_ticket(request)
    if ticket and ticket.user and not request.user.is_authenticated:
        return to_sign_in(request)
    if not (ticket and ticket.user and tickets.own_ticket(request)):
        return csrf.csrf_failure(request, reason)
    error = SendAgain(_("You have logged in again since you opened that form, so it wasn't saved."), code=CSRF_FAILED)
    return show_error(request, error).render()
