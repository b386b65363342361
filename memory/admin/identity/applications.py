from typing import Any

from django import forms
from django.db.models import QuerySet
from django.http import HttpRequest, HttpResponseBase
from django.shortcuts import redirect
from django.urls import reverse, reverse_lazy
from django.utils.translation import gettext_lazy as _
from django.views.decorators.http import require_POST

from memory.admin.base.forms import edit_page, form_page, person_choices, space_choices, time_zone_field
from memory.admin.base.lists import ScopedList
from memory.admin.base.people_picker import PeopleField
from memory.admin.base.site import INSPECTED, Crumb, done, paginate, person_of, show
from memory.admin.identity.keys import DelegateKeyForm, show_new_key
from memory.admin.identity.space_forms import PolicyForm, policy_initial
from memory.identity import access, keys
from memory.identity.access import Actor
from memory.identity.applications import services, users
from memory.identity.models import Application, Space
from memory.identity.people.time_zones import starting_zone

APPLICATIONS: Crumb = (_("Applications"), reverse_lazy("admin:memory_application_changelist"))


class ApplicationForm(PolicyForm):
    field_order = ["name", "timezone", "spaces", "inspectors"]
    name = forms.CharField(label=_("Name"))
    timezone = time_zone_field()
    spaces = forms.MultipleChoiceField(
        label=_("Shared spaces that its users read"),
        required=False,
        widget=forms.CheckboxSelectMultiple,
        help_text=_("You can list only spaces of which you are a member."),
    )
    inspectors = PeopleField(
        label=_("Inspectors"),
        required=False,
        help_text=_("They may read its users' data. Each look is in the audit log."),
    )
    allow_anonymous = forms.BooleanField(
        label=_("Allow anonymous use"), required=False, help_text=_("Requests that name no user all share one memory.")
    )
    idle_expiry_days = forms.IntegerField(
        label=_("Erase a user after this many idle days"), required=False, help_text=_("Empty keeps them.")
    )


class ApplicationList(ScopedList):
    list_display = ["name", "timezone", "created_at"]
    detail_page, add_page, add_label = "application", "application_add", _("Add an application")
    empty_hint = _(
        "An application is a product of yours, such as a support bot. Each of its users gets their own memory."
    )

    def rows(self, actor: Actor) -> QuerySet[Application]:
        return services.list_applications(actor)

    def may_add(self, actor: Actor) -> bool:
        return actor.is_tenant_admin


def add_application(request: HttpRequest, actor: Actor) -> HttpResponseBase:
    def submit(data: dict[str, Any]) -> HttpResponseBase:
        application = services.create_application(actor, **data)
        return done(request, _("Saved. Next, make it a key."), _crumb(application)[1])

    access.require_tenant_admin(actor)
    blank = Application(timezone=starting_zone(actor.user))
    return form_page(
        request,
        ApplicationForm,
        submit,
        title=_("Add an application"),
        parent=APPLICATIONS,
        initial=_initial(blank),
        choices=_choices(actor, blank),
    )


def application_page(request: HttpRequest, actor: Actor, application_id: str) -> HttpResponseBase:
    application = services.get_application(actor, application_id=application_id)
    found = users.list_users(actor, application_id=application_id, starts_with=request.GET.get("q", ""))
    return show(
        request,
        "memory/admin/identity/applications/application.html",
        title=application.name,
        parent=APPLICATIONS,
        application=application,
        keys=keys.list_keys(actor).filter(application=application),
        page=paginate(request, found, 25),
        may_inspect=access.inspected_applications(actor).filter(id=application.id).exists(),
    )


def application_settings(request: HttpRequest, actor: Actor, application_id: str) -> HttpResponseBase:
    def submit(data: dict[str, Any]) -> HttpResponseBase:
        services.update_application(actor, application_id=application_id, **data)
        return done(request, _("Saved."), _crumb(application)[1])

    application = access.managed_application(actor, application_id)
    return edit_page(
        request,
        ApplicationForm,
        submit,
        title=_("Settings"),
        parent=_crumb(application),
        initial=lambda: _initial(application),
        locks=[application],
        choices=_choices(actor, application),
    )


def add_delegate_key(request: HttpRequest, actor: Actor, application_id: str) -> HttpResponseBase:
    def submit(data: dict[str, Any]) -> HttpResponseBase:
        return show_new_key(request, keys.create_key(actor, scope="delegate", application=application_id, **data))

    parent = _crumb(access.managed_application(actor, application_id))
    return form_page(request, DelegateKeyForm, submit, title=_("Make a key"), button=_("Make the key"), parent=parent)


@require_POST
def start_inspecting(request: HttpRequest, actor: Actor, user_id: str) -> HttpResponseBase:
    request.session[INSPECTED] = str(users.inspect_user(person_of(request), user_id=user_id).user.id)
    return redirect("admin:activity")


@require_POST
def stop_inspecting(request: HttpRequest, actor: Actor) -> HttpResponseBase:
    request.session.pop(INSPECTED, None)
    return redirect("admin:memory_application_changelist")


def _crumb(application: Application) -> Crumb:
    return application.name, reverse("admin:application", args=[application.id])


def _initial(application: Application) -> dict[str, Any]:
    return {
        **policy_initial(application),
        "spaces": [str(space.id) for space in application.spaces.all()],
        "inspectors": [user.name for user in application.inspectors.all()],
    }


def _choices(actor: Actor, application: Application) -> dict[str, Any]:
    spaces = access.listable_spaces(actor, application).filter(kind=Space.Kind.SHARED)
    return {
        "spaces": space_choices(spaces.exclude(closed_to=application.id)),
        "inspectors": person_choices(access.colleagues(actor)),
    }
