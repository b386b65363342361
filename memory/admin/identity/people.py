from typing import Any

from django.contrib import admin
from django.contrib.auth import update_session_auth_hash
from django.db.models import Case, Count, Q, QuerySet, When
from django.http import HttpRequest, HttpResponse, HttpResponseBase
from django.urls import reverse, reverse_lazy
from django.utils import timezone, translation
from django.utils.formats import date_format
from django.utils.translation import gettext_lazy as _
from django.utils.translation import pgettext_lazy
from django.views.decorators.http import require_POST

from memory.admin.base.forms import edit_page, form_page, time_zone_choices
from memory.admin.base.lists import ScopedList
from memory.admin.base.middleware import page_language
from memory.admin.base.sending import repeatable
from memory.admin.base.site import Crumb, done, person_of
from memory.admin.identity import people_forms
from memory.identity import access, keys
from memory.identity.access import Actor
from memory.identity.models import Tenant, User
from memory.identity.people import services, time_zones
from memory.identity.spaces.members import list_memberships_of, owned_alone

PEOPLE: Crumb = (_("People"), reverse_lazy("admin:memory_user_changelist"))
TENANTS: Crumb = (_("Tenants"), reverse_lazy("admin:memory_tenant_changelist"))


def account_links(request: HttpRequest) -> list[dict[str, Any]]:
    return [
        {"title": _("Your account"), "link": reverse_lazy("admin:account")},
        {"title": _("Change password"), "link": reverse_lazy("admin:password_change")},
        {"title": _("API reference"), "link": reverse_lazy("api_docs")},
    ]


class PeopleList(ScopedList):
    list_display = ["username", "email", "timezone", "role", "state", "created_at"]
    list_filter = ["is_active", "is_tenant_admin"]
    search_fields = ["username", "email"]
    detail_page, add_page, add_label = "person", "person_add", _("Add a person")

    def rows(self, actor: Actor) -> QuerySet[User]:
        return services.list_users(actor)

    @admin.display(
        description=_("role"),
        ordering=Case(When(is_superuser=True, then=2), When(is_tenant_admin=True, then=1), default=0),
    )
    def role(self, user: User) -> str:
        if user.is_superuser:
            return str(_("Superuser"))
        return str(_("Tenant admin") if user.is_tenant_admin else _("Member"))

    @admin.display(
        description=_("status"),
        ordering=Case(When(erase_at__isnull=False, then=2), When(is_active=False, then=1), default=0),
    )
    def state(self, user: User) -> str:
        if user.erase_at:
            return _("To be erased on %(day)s") % {"day": date_format(timezone.localdate(user.erase_at))}
        return str(pgettext_lazy("account", "Active") if user.is_active else _("Deactivated"))


class TenantList(ScopedList):
    list_display = ["name", "slug", "people", "created_at"]
    detail_page, add_page, add_label = "tenant", "tenant_add", _("Add a tenant")

    def rows(self, actor: Actor) -> QuerySet[Tenant]:
        return services.list_tenants(actor).annotate(people=Count("users", filter=Q(users__application=None)))

    @admin.display(description=_("people"), ordering="people")
    def people(self, tenant: Any) -> int:
        return int(tenant.people)


def account_page(request: HttpRequest, actor: Actor) -> HttpResponseBase:
    def submit(data: dict[str, Any]) -> HttpResponseBase:
        services.update_me(person, **data)
        with translation.override(page_language(request)):  # It may have just changed.
            return done(request, _("Saved."), request.path)

    person = person_of(request)  # Not the user whom they may be inspecting.
    user = person.user
    return edit_page(
        request,
        people_forms.AccountForm,
        submit,
        title=_("Your account"),
        initial=lambda: {"email": user.email, "timezone": user.timezone, "language": user.language},
        locks=[user],
    )


@repeatable
@require_POST
def report_zone(request: HttpRequest, actor: Actor) -> HttpResponseBase:
    time_zones.take_zone_from_cookie(request, person_of(request).user)
    return HttpResponse(status=204)


def change_password(request: HttpRequest, actor: Actor) -> HttpResponseBase:
    def submit(data: dict[str, Any]) -> HttpResponseBase:
        person = person_of(request)
        services.change_password(person, **data)
        update_session_auth_hash(request, person.user)
        return done(request, _("Your password is changed."), reverse("admin:index"))

    return form_page(request, people_forms.PasswordForm, submit, title=_("Change password"))


def add_person(request: HttpRequest, actor: Actor) -> HttpResponseBase:
    def submit(data: dict[str, Any]) -> HttpResponseBase:
        user = services.create_user(actor, **data)
        return done(request, _("Added %(name)s. Next, make them a member of a space.") % {"name": user}, PEOPLE[1])

    access.require_tenant_admin(actor)
    return form_page(request, people_forms.NewPersonForm, submit, title=_("Add a person"), parent=PEOPLE)


def edit_person(request: HttpRequest, actor: Actor, user_id: str) -> HttpResponseBase:
    def submit(data: dict[str, Any]) -> HttpResponseBase:
        saved = services.update_user(actor, user_id=user_id, **data)
        stepped_down = saved == actor.user and not saved.is_tenant_admin
        return done(request, _("Saved."), reverse("admin:index") if stepped_down else PEOPLE[1])

    user = services.get_user(actor, user_id=user_id)
    return edit_page(
        request,
        people_forms.PersonForm,
        submit,
        title=user.name,
        parent=PEOPLE,
        initial=lambda: {**vars(user), "password": "", "timezone": user.timezone if user.timezone_chosen else ""},
        locks=[actor.user.tenant, user],
        choices={"timezone": time_zone_choices()} if user.timezone_chosen else None,
        template="memory/admin/identity/people/person.html",
        person=user,
        owned_alone=owned_alone(user),
        memberships=list_memberships_of(actor, user_id=user_id),
        keys=keys.list_keys_of(actor, user_id=user_id),
    )


def add_tenant(request: HttpRequest, actor: Actor) -> HttpResponseBase:
    def submit(data: dict[str, Any]) -> HttpResponseBase:
        services.create_tenant(actor, **data)
        return done(request, _("Saved."), TENANTS[1])

    access.require_superuser(actor)
    return form_page(request, people_forms.NewTenantForm, submit, title=_("Add a tenant"), parent=TENANTS)


def edit_tenant(request: HttpRequest, actor: Actor, tenant_id: str) -> HttpResponseBase:
    def submit(data: dict[str, Any]) -> HttpResponseBase:
        services.rename_tenant(actor, tenant_id=tenant_id, **data)
        return done(request, _("Saved."), TENANTS[1])

    tenant = access.get(services.list_tenants(actor), tenant_id)
    return edit_page(
        request,
        people_forms.TenantForm,
        submit,
        title=tenant.name,
        parent=TENANTS,
        initial=lambda: vars(tenant),
        locks=[tenant],
        whole=True,
    )
