"""Says why a form was refused, and keeps what was typed into it."""

import re
from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from django.contrib import messages
from django.contrib.auth.views import redirect_to_login
from django.http import HttpRequest, HttpResponse, HttpResponseBase
from django.utils.translation import gettext as _

from memory.admin.base import tickets
from memory.admin.base.edits import Stale
from memory.admin.base.sending import SendAgain
from memory.core.errors import DaybookError

CSRF_FAILED = "csrf_failed"
_UUID = re.compile(r"[0-9a-f-]{36}")


def explain(error: DaybookError, labels: Mapping[str, str]) -> str:
    """A service names a field as the API does. A person gets its label, or only the reason if it has none."""
    name, _colon, reason = error.message.partition(": ")
    if name not in (error.details or {}):
        return error.message
    return f"{labels[name]}: {reason}" if labels.get(name) else reason


def refusal_context(request: HttpRequest, error: DaybookError) -> dict[str, Any]:
    """Returns the context of `error.html` for a POST."""
    if not (ticket := tickets.own_ticket(request)):
        return {"title": explain(error, {}), "typed": _typed_without_ticket(request)}
    context: dict[str, Any] = {
        "title": explain(error, ticket.labels),
        "form_address": ticket.page,
        "typed": [(label, text) for name, label in ticket.labels.items() if (text := request.POST.get(name))],
    }
    if isinstance(error, Stale):
        ticket, context["conflicts"], context["typed"] = replace(ticket, digests=error.digests), error.conflicts, []
    # Only the person's own ticket shows that another site didn't write the form. No page repeats a password.
    if isinstance(error, SendAgain) and not (request.FILES or any(map(request.POST.get, ticket.secret_fields))):
        sent = [
            (name, value) for name, values in request.POST.lists() if name not in tickets.TOKENS for value in values
        ]
        # A ticket that is still good stays, in case it has acted already.
        is_spent = ticket.expired or error.code != CSRF_FAILED
        context["again"] = [*sent, (tickets.FIELD, (ticket.renewed() if is_spent else ticket).signed())]
    return context


def to_sign_in(request: HttpRequest) -> HttpResponseBase:
    """Leads through the login page back to the form, where the browser puts its draft back."""
    ticket = tickets.posted_ticket(request)
    if request.method == "POST":
        messages.warning(request, _("Your login had ended, so that wasn't saved. Log in to go back to it."))
    response = redirect_to_login(ticket.page if ticket else request.get_full_path())
    if "HX-Request" in request.headers:  # htmx would follow a redirect, and swap in a part that the login page lacks.
        return HttpResponse(status=401, headers={"HX-Redirect": response.url})
    return response


def _typed_without_ticket(request: HttpRequest) -> list[tuple[str, str]]:
    if tickets.posted_ticket(request):  # It is another person's.
        return []
    kept = [name for name in request.POST if name not in tickets.TOKENS and "password" not in name]
    return [("", text) for name in kept if (text := request.POST.get(name)) and not _UUID.fullmatch(text)]
