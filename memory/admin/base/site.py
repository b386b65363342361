"""The admin site. A page is a plain function of the request and the actor, which calls services."""

import json
from collections.abc import Callable, Iterable, Sequence
from datetime import date
from functools import partial, wraps
from typing import Any, ParamSpec

from django.conf import settings
from django.contrib import messages
from django.contrib.admin import AdminSite
from django.contrib.auth.views import LogoutView
from django.core import paginator
from django.http import HttpRequest, HttpResponse, HttpResponseBase, HttpResponseRedirect
from django.shortcuts import redirect
from django.template.response import TemplateResponse
from django.urls import URLPattern, path, reverse
from django.utils import timezone
from django.utils.formats import date_format
from django.utils.translation import gettext_lazy as _
from django_stubs_ext import StrOrPromise
from unfold.forms import AuthenticationForm
from unfold.sites import UnfoldAdminSite

from memory.admin.base import sending, tickets
from memory.admin.base.refusals import refusal_context, to_sign_in
from memory.core.errors import DaybookError, NotFound
from memory.identity.access import Actor
from memory.identity.applications.users import inspect_user
from memory.identity.models import User

P = ParamSpec("P")
Page = Callable[..., HttpResponseBase]
Crumb = tuple[StrOrPromise, StrOrPromise]

INSPECTED = "inspected_user"
# Django's home page is replaced. Its other views here would read objects or change a password past the services.
_UNROUTED = ("index", "autocomplete", "view_on_site", "password_change", "password_change_done")


def person_of(request: HttpRequest) -> Actor:
    assert isinstance(request.user, User)
    return Actor(request.user)


def actor_of(request: HttpRequest) -> Actor:
    """Returns the person who is logged in or, while they inspect a managed user, that user with read-only rights."""
    if "actor" not in vars(request):
        actor = person_of(request)
        if user_id := request.session.get(INSPECTED):
            try:
                actor = inspect_user(actor, user_id=user_id)
            except NotFound:
                del request.session[INSPECTED]
        vars(request)["actor"] = actor
    known: Actor = vars(request)["actor"]
    return known


class LoginForm(AuthenticationForm):
    error_messages = {**AuthenticationForm.error_messages, "invalid_login": _("Wrong username or password.")}


class DaybookSite(UnfoldAdminSite):
    login_form = LoginForm

    def admin_view(self, view: Page, cacheable: bool = False) -> Page:
        """Adds the user's time zone, the page for a service's refusal, and the check of a form's ticket."""

        @wraps(view)
        def in_users_zone(request: HttpRequest, *args: Any, **kwargs: Any) -> HttpResponseBase:
            with timezone.override(actor_of(request).zone):
                run = partial(view, request, *args, **kwargs)
                if request.method == "POST" and request.path != reverse("admin:logout"):
                    run = partial(take_form, request, run, repeatable=getattr(view, "repeatable", False))
                # A template may call a service, which may refuse.
                return _rendered(_explained(request, lambda: _rendered(run())))

        guarded: Page = super().admin_view(in_users_zone, cacheable)

        @wraps(guarded)
        def signed_in(request: HttpRequest, *args: Any, **kwargs: Any) -> HttpResponseBase:
            is_from_page = "HX-Request" in request.headers or tickets.posted_ticket(request)
            if is_from_page and not self.has_permission(request):
                return to_sign_in(request)
            return guarded(request, *args, **kwargs)

        return signed_in

    def get_urls(self) -> list[Any]:
        return [url for url in AdminSite.get_urls(self) if getattr(url, "name", "") not in _UNROUTED]

    def login(self, request: HttpRequest, extra_context: Any = None) -> Any:
        return super().login(request, {"has_sso": bool(settings.DAYBOOK_OIDC_ISSUER)})

    def logout(self, request: HttpRequest, extra_context: Any = None) -> Any:
        return LogoutView.as_view(next_page="admin:login")(request)

    def app_index(self, request: HttpRequest, app_label: str, extra_context: Any = None) -> HttpResponse:
        return redirect("admin:index")


site = DaybookSite(name="admin")


def page(pattern: str, view: Page, name: str | None = None) -> URLPattern:
    """Works like Django's `path`, but it requires a login and calls `view(request, actor, **url_parts)`."""

    @wraps(view)
    def with_actor(request: HttpRequest, **url_parts: Any) -> HttpResponseBase:
        return view(request, actor_of(request), **url_parts)

    return path(pattern, site.admin_view(with_actor), name=name)


def show(
    request: HttpRequest,
    template: str,
    *,
    title: StrOrPromise,
    parent: Crumb | None = None,
    status: int = 200,
    **context: Any,
) -> TemplateResponse:
    """`parent` is the title and address of the page above this one."""
    request.current_app = site.name
    context = {**site.each_context(request), "title": title, "parent": parent, **context}
    return TemplateResponse(request, template, context, status=status)


def take_form(
    request: HttpRequest, view: Callable[[], HttpResponseBase], *, repeatable: bool = False
) -> HttpResponseBase:
    """Runs the view of a POST if its ticket is good and, unless it is repeatable, hasn't acted before."""
    try:
        if repeatable:
            sending.checked_ticket(request)
            return view()
        return sending.send_once(request, person_of(request), partial(_explained, request, view))
    except DaybookError as error:
        return show_error(request, error)


def show_error(request: HttpRequest, error: DaybookError) -> TemplateResponse:
    context = refusal_context(request, error) if request.method == "POST" else {"title": error.message}
    # Their own things are out of reach too, which an older tab doesn't show.
    if isinstance(error, NotFound) and INSPECTED in request.session and (actor := actor_of(request)).inspector:
        advice = _("You are inspecting %(name)s, and this isn't in their data. Stop inspecting to act as yourself.")
        context["title"] = advice % {"name": actor.user.name}
    return show(request, "memory/admin/base/error.html", status=error.status, **context)


def _rendered(response: HttpResponseBase) -> HttpResponseBase:
    return response.render() if isinstance(response, TemplateResponse) else response


def _explained(request: HttpRequest, view: Callable[[], HttpResponseBase]) -> HttpResponseBase:
    try:
        return view()
    except DaybookError as error:
        return show_error(request, error)


def public_address(request: HttpRequest, path: str = "") -> str:
    """Builds an address for use elsewhere, where the host name that this browser used may mean nothing."""
    return (settings.DAYBOOK_PUBLIC_URL or request.build_absolute_uri("/").rstrip("/")) + path


def done(request: HttpRequest, message: StrOrPromise, address: StrOrPromise) -> HttpResponse:
    sending.afterwards(request, partial(messages.success, request, str(message)))
    return HttpResponseRedirect(str(address))


def render_parts(parts: Iterable[Callable[P, str]], *args: P.args, **kwargs: P.kwargs) -> list[str]:
    """Renders the panels or buttons that other subjects add to a page. A part returns "" to stay away."""
    return [html for render in parts if (html := render(*args, **kwargs))]


def paginate(request: HttpRequest, rows: Any, size: int) -> "paginator.Page[Any]":
    return paginator.Paginator(rows, size).get_page(request.GET.get("page"))


def daily_chart(days: Iterable[date], *series: tuple[StrOrPromise, Sequence[int], str]) -> str:
    """Returns the data of a Chart.js chart as JSON. Each series is a label, one value for each day, and a colour."""
    datasets = [{"label": str(label), "data": values, "backgroundColor": colour} for label, values, colour in series]
    return json.dumps({"labels": [date_format(day, "MONTH_DAY_FORMAT") for day in days], "datasets": datasets})
