"""These pages are for people who aren't logged in."""

from collections.abc import Callable
from contextlib import suppress
from functools import wraps
from typing import Any

from django import forms
from django.contrib.auth import login
from django.http import HttpRequest, HttpResponse, HttpResponseBase, HttpResponseRedirect
from django.urls import reverse
from django.utils.http import url_has_allowed_host_and_scheme
from django.utils.translation import gettext_lazy as _
from django.views.decorators.cache import never_cache

from memory.admin.base import edits, tickets
from memory.admin.base.forms import Form, form_page
from memory.admin.base.site import done, show
from memory.admin.identity.people_forms import NewAccountForm, new_password_field
from memory.api.base.errors import error_response
from memory.core import admission, ratelimit
from memory.core.errors import DaybookError, Forbidden, NotFound, RateLimited, Unavailable
from memory.identity.accounts import invitations, resets, sso
from memory.identity.people.login import locked_out

TEMPLATE = "memory/admin/base/public.html"
BACKEND = "django.contrib.auth.backends.ModelBackend"


class ForgottenForm(Form):
    username = forms.CharField(label=_("Username or email address"))


class ResetForm(Form):
    password = new_password_field(_("New password"))


def public(view: Callable[..., HttpResponseBase]) -> Callable[..., HttpResponseBase]:
    @never_cache
    @wraps(view)
    def explained(request: HttpRequest, **url_parts: Any) -> HttpResponseBase:
        try:
            return view(request, **url_parts)
        except DaybookError as error:
            reason = (
                _("This link is wrong, used or too old. Ask for a new one.")
                if isinstance(error, NotFound)
                else error.message
            )
            return show(request, TEMPLATE, title=_("That didn't work"), intro=reason, status=error.status)

    return explained


@public
def join(request: HttpRequest, token: str) -> HttpResponseBase:
    def submit(data: dict[str, Any]) -> HttpResponseBase:
        login(request, invitations.accept(token, **data), BACKEND)
        return done(request, _("Welcome to Daybook."), reverse("admin:index"))

    title = _("Join %(tenant)s") % {"tenant": invitations.find(token).tenant}
    return form_page(request, NewAccountForm, submit, title=title, button=_("Join"), template=TEMPLATE)


@public
def forgotten_password(request: HttpRequest) -> HttpResponseBase:
    def submit(data: dict[str, Any]) -> HttpResponseBase:
        with suppress(RateLimited):
            # With nobody logged in there is no stored reply, so the rate limiter remembers the ticket.
            if ticket := tickets.posted_ticket(request):
                ratelimit.count(f"form:{tickets.digest([ticket.nonce, data['username']])}", "1/day")
            resets.mail_link(data["username"])
        return show(
            request, TEMPLATE, title=title, intro=_("If that account has an email address, a link is on its way.")
        )

    title = _("Reset your password")
    if not resets.can_mail():
        return show(
            request,
            TEMPLATE,
            title=title,
            intro=_("Ask a tenant admin for a reset link. They make it on your page under People."),
        )
    return form_page(request, ForgottenForm, submit, title=title, button=_("Send me a link"), template=TEMPLATE)


@public
def reset_password(request: HttpRequest, user_id: str, token: str) -> HttpResponseBase:
    def submit(data: dict[str, Any]) -> HttpResponseBase:
        with edits.holding([user]):  # A second send waits, and then finds the link used.
            resets.reset(user_id, token, **data)
        return done(request, _("Your password is changed."), reverse("admin:login"))

    user = resets.find(user_id, token)
    intro = _("Choose a new password for %(name)s.") % {"name": user}
    return form_page(request, ResetForm, submit, title=_("Reset your password"), intro=intro, template=TEMPLATE)


@public
def start_sso(request: HttpRequest) -> HttpResponseBase:
    provider = sso.provider()
    target = request.GET.get("next", "")
    request.session["after_sso"] = target if url_has_allowed_host_and_scheme(target, None) else ""
    try:
        with admission.stand_aside():
            response: HttpResponseBase = provider.authorize_redirect(
                request, request.build_absolute_uri(reverse("sso_return"))
            )
    except OSError:
        raise Unavailable(_("The sign-on provider isn't answering.")) from None
    return response


@public
def finish_sso(request: HttpRequest) -> HttpResponseBase:
    from authlib.common.errors import AuthlibBaseError
    from joserfc.errors import JoseError

    target = request.session.pop("after_sso", "")  # Loads the session, so that the wait needs no connection.
    try:
        with admission.stand_aside():
            claims = sso.provider().authorize_access_token(request)["userinfo"]
    except (AuthlibBaseError, JoseError, KeyError):
        raise Forbidden(_("The provider didn't confirm who you are. Start again from the login page.")) from None
    except OSError:
        raise Unavailable(_("The sign-on provider isn't answering.")) from None
    login(request, sso.user_for(claims), BACKEND)
    return HttpResponseRedirect(target or reverse("admin:index"))


def lockout_response(request: HttpRequest, *_details: Any) -> HttpResponse:
    """django-axes answers with this after too many wrong passwords."""
    error = locked_out()
    if request.path.startswith("/api/"):
        return error_response(error)
    response = show(request, TEMPLATE, title=_("That didn't work"), intro=error.message, status=429).render()
    response["Retry-After"] = error.retry_after
    return response
