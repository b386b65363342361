"""Makes a form that is sent twice act once."""

import hashlib
import json
from collections.abc import Callable
from typing import Any, TypeVar

from django.contrib import messages
from django.http import HttpRequest, HttpResponseBase, HttpResponseRedirect
from django.utils.translation import gettext as _
from django_stubs_ext import StrOrPromise

from memory.admin.base import tickets
from memory.core.errors import Conflict, DaybookError
from memory.identity import idempotency
from memory.identity.access import Actor

V = TypeVar("V", bound=Callable[..., HttpResponseBase])

SAVED_COOKIE = "daybook_saved"  # Tells drafts.js which draft to drop.


class BadForm(DaybookError):
    status = 400


class SendAgain(Conflict):
    """Nothing is wrong with what was typed, but it takes the person's word to send it with a new ticket."""


def repeatable(view: V) -> V:
    """Marks a view whose POST saves nothing and may wait for a model, so it must run outside a transaction."""
    vars(view)["repeatable"] = True
    return view


def shown_once(response: HttpResponseBase, *, then: StrOrPromise) -> HttpResponseBase:
    """Marks the reply to an act as holding a secret. It is never stored, so a repeat leads to `then`."""
    vars(response)["instead"] = str(then)
    return response


def afterwards(request: HttpRequest, step: Callable[[], object]) -> None:
    """Runs `step` once the form's transaction has committed, or at once if there is none.

    Unlike `on_commit`, it runs after the transaction's other hooks, and only if the form has acted.
    """
    if (steps := vars(request).get("afterwards")) is None:
        step()
    else:
        steps.append(step)


def checked_ticket(request: HttpRequest) -> tickets.Ticket:
    if not (ticket := tickets.own_ticket(request)):
        raise BadForm(_("That form had expired, so nothing was changed. Reload its page and try again."))
    if ticket.expired:
        raise SendAgain(_("That form was opened too long ago, so nothing was changed."))
    return ticket


def send_once(request: HttpRequest, person: Actor, view: Callable[[], HttpResponseBase]) -> HttpResponseBase:
    """Runs the view in a transaction, unless the ticket has acted before.

    A view has acted if it redirects, or its reply is `shown_once`. Any other reply, such as a form with errors or a
    download, leaves the ticket unused.
    """
    ticket = checked_ticket(request)
    responses: list[HttpResponseBase] = []

    def act() -> dict[str, Any] | None:
        responses.append(response := view())
        if instead := vars(response).get("instead"):
            return {"address": instead, "secret": True}
        return {"address": response["Location"], "secret": False} if response.status_code == 302 else None

    vars(request)["afterwards"] = []
    try:
        reply = idempotency.apply_once(
            person, key=f"form:{ticket.nonce}", request=_contents(request, ticket), act=act, counts=bool
        )
    except Conflict as error:
        if error.code == idempotency.REUSED:
            raise SendAgain(_("This form was already sent, with other values. These ones were not saved.")) from None
        if error.code != idempotency.REPLY_ERASED:
            raise
        reply = {"address": ticket.page, "secret": False}
    finally:
        steps = vars(request).pop("afterwards")
    for step in steps if reply else ():
        step()
    response = responses[0] if responses else _repeated(request, **reply)
    if reply and ticket.digests:
        response.set_cookie(SAVED_COOKIE, ticket.draft, samesite="Lax", secure=request.is_secure())
    return response


def _repeated(request: HttpRequest, *, address: str, secret: bool) -> HttpResponseBase:
    if secret:
        advice = _(
            "That was already done. Its key or link was shown once and isn't kept: if you missed it, make another."
        )
        messages.warning(request, advice)
    else:
        messages.info(request, _("That was already done, so it wasn't done again."))
    return HttpResponseRedirect(address)


def _contents(request: HttpRequest, ticket: tickets.Ticket) -> str:
    """Includes the nonce, which is never stored, so that the stored digest can't confirm a guess at a password."""
    files = {name: list(map(_file_digest, uploads)) for name, uploads in request.FILES.lists()}
    fields = {name: values for name, values in request.POST.lists() if name not in tickets.TOKENS}
    return json.dumps([ticket.nonce, request.get_full_path(), fields, files], sort_keys=True)


def _file_digest(upload: Any) -> str:
    digest = hashlib.file_digest(upload.file, "sha256").hexdigest()
    upload.seek(0)
    return f"{upload.name} {digest}"
