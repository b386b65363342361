from typing import Any

from django import forms
from django.contrib import admin
from django.contrib.auth import update_session_auth_hash
from django.db.models import Count, Q, QuerySet
from django.http import HttpRequest, HttpResponseBase
from django.urls import reverse, reverse_lazy
from django.utils.translation import gettext_lazy as _

from memory import access
from memory.access import Actor
from memory.pages.forms import Form, form_page, time_zone_field
from memory.pages.lists import ScopedList
from memory.pages.navigation import Link, Section, add_link
from memory.pages.site import Crumb, done, page, site
from memory.people import services
from memory.people.models import Tenant, User

PASSWORD_RULE = _("At least 8 characters, and not a common one.")
PEOPLE: Crumb = (_("People"), reverse_lazy("admin:memory_user_changelist"))
TENANTS: Crumb = (_("Tenants"), reverse_lazy("admin:memory_tenant_changelist"))

add_link(Link(Section.PEOPLE, _("People"), "group", "admin:memory_user_changelist", 20, lambda a: a.is_tenant_admin))
add_link(Link(Section.SYSTEM, _("Tenants"), "domain", "admin:memory_tenant_changelist", 10, lambda a: a.is_superuser))


def account_links(request: HttpRequest) -> list[dict[str, Any]]:
    return [
        {"title": _("Your account"), "link": reverse_lazy("admin:account")},
        {"title": _("Change password"), "link": reverse_lazy("admin:password_change")},
        {"title": _("API reference"), "link": reverse_lazy("api_docs")},
    ]


def new_password_field(label: Any, **options: Any) -> forms.CharField:
    widget = forms.PasswordInput(attrs={"autocomplete": "new-password"})
    return forms.CharField(label=label, strip=False, widget=widget, **options)


class AccountForm(Form):
    email = forms.EmailField(label=_("Email address"), required=False)
    timezone = time_zone_field()


class PasswordForm(Form):
    current_password = forms.CharField(label=_("Current password"), strip=False, widget=forms.PasswordInput)
    new_password = new_password_field(_("New password"), help_text=PASSWORD_RULE)


class RightsForm(AccountForm):
    is_tenant_admin = forms.BooleanField(
        label=_("Tenant admin"),
        required=False,
        help_text=_("Manages people, spaces and applications. Reads content only as a member."),
    )


class NewPersonForm(RightsForm):
    field_order = ["username", "password"]
    username = forms.CharField(label=_("Username"), help_text=_("It may be an email address."))
    password = new_password_field(_("Password"), help_text=PASSWORD_RULE)


class PersonForm(RightsForm):
    is_active = forms.BooleanField(
        label=_("Active"), required=False, help_text=_("Turn this off to stop their logins and keys at once.")
    )
    password = new_password_field(_("New password"), required=False, help_text=_("Leave it empty to keep the old one."))


class TenantForm(Form):
    name = forms.CharField(label=_("Name"))


class NewTenantForm(TenantForm):
    slug = forms.CharField(label=_("Short name"))
    admin_username = forms.CharField(label=_("Username of its first admin"))
    admin_password = new_password_field(_("Password of its first admin"))


@admin.register(User, site=site)
class PeopleList(ScopedList):
    list_display = ["username", "email", "timezone", "is_tenant_admin", "is_active"]
    list_filter = ["is_active", "is_tenant_admin"]
    search_fields = ["username", "email"]
    detail_page, add_page, add_label = "person", "person_add", _("Add a person")

    def rows(self, actor: Actor) -> QuerySet[User]:
        return services.list_users(actor)


@admin.register(Tenant, site=site)
class TenantList(ScopedList):
    list_display = ["name", "slug", "people", "created_at"]
    detail_page, add_page, add_label = "tenant", "tenant_add", _("Add a tenant")

    def rows(self, actor: Actor) -> QuerySet[Tenant]:
        return services.list_tenants(actor).annotate(people=Count("users", filter=Q(users__application=None)))

    @admin.display(description=_("people"))
    def people(self, tenant: Any) -> int:
        return int(tenant.people)


@page("account/", "account")
def account(request: HttpRequest, actor: Actor) -> HttpResponseBase:
    def submit(data: dict[str, Any]) -> HttpResponseBase:
        services.update_me(actor, **data)
        return done(request, _("Saved."), request.path)

    initial = {"email": actor.user.email, "timezone": actor.user.timezone}
    return form_page(request, AccountForm, submit, title=_("Your account"), initial=initial)


@page("password_change/", "password_change")
def change_password(request: HttpRequest, actor: Actor) -> HttpResponseBase:
    def submit(data: dict[str, Any]) -> HttpResponseBase:
        services.change_password(actor, **data)
        update_session_auth_hash(request, actor.user)
        return done(request, _("Your password is changed."), reverse("admin:index"))

    return form_page(request, PasswordForm, submit, title=_("Change password"))


@page("memory/user/add/", "person_add")
def add_person(request: HttpRequest, actor: Actor) -> HttpResponseBase:
    def submit(data: dict[str, Any]) -> HttpResponseBase:
        user = services.create_user(actor, **data)
        return done(request, _("Added %(name)s. Next, make them a member of a space.") % {"name": user}, PEOPLE[1])

    access.require_tenant_admin(actor)
    initial = {"timezone": actor.user.timezone}
    return form_page(request, NewPersonForm, submit, title=_("Add a person"), parent=PEOPLE, initial=initial)


@page("memory/user/<uuid:user_id>/", "person")
def edit_person(request: HttpRequest, actor: Actor, user_id: str) -> HttpResponseBase:
    def submit(data: dict[str, Any]) -> HttpResponseBase:
        services.update_user(actor, user_id=user_id, **data)
        return done(request, _("Saved."), PEOPLE[1])

    user = services.get_user(actor, user_id=user_id)
    initial = {**vars(user), "password": ""}
    return form_page(
        request,
        PersonForm,
        submit,
        title=user.name,
        parent=PEOPLE,
        initial=initial,
        template="people/person.html",
        person=user,
    )


@page("memory/tenant/add/", "tenant_add")
def add_tenant(request: HttpRequest, actor: Actor) -> HttpResponseBase:
    def submit(data: dict[str, Any]) -> HttpResponseBase:
        services.create_tenant(actor, **data)
        return done(request, _("Saved."), TENANTS[1])

    access.require_superuser(actor)
    return form_page(request, NewTenantForm, submit, title=_("Add a tenant"), parent=TENANTS)


@page("memory/tenant/<uuid:tenant_id>/", "tenant")
def edit_tenant(request: HttpRequest, actor: Actor, tenant_id: str) -> HttpResponseBase:
    def submit(data: dict[str, Any]) -> HttpResponseBase:
        services.rename_tenant(actor, tenant_id=tenant_id, **data)
        return done(request, _("Saved."), TENANTS[1])

    tenant = access.get(services.list_tenants(actor), tenant_id)
    return form_page(request, TenantForm, submit, title=tenant.name, parent=TENANTS, initial=vars(tenant))
