from typing import Any

from django.contrib import admin
from django.db.models import Count, QuerySet
from django.http import HttpRequest, HttpResponseBase
from django.urls import reverse, reverse_lazy
from django.utils.translation import gettext_lazy as _
from django.views.decorators.http import require_POST

from memory.admin.base.columns import space_title
from memory.admin.base.forms import edit_page, form_page, person_choices, posted, posted_edit
from memory.admin.base.lists import ScopedList
from memory.admin.base.site import Crumb, done
from memory.admin.identity import space_forms
from memory.identity import access
from memory.identity.access import Actor
from memory.identity.applications import listings
from memory.identity.models import Role, Space
from memory.identity.people.suggestions import suggest_people
from memory.identity.spaces import members, services

SPACES: Crumb = (_("Spaces"), reverse_lazy("admin:memory_space_changelist"))


class SpaceList(ScopedList):
    list_display = ["title", "slug", "your_role", "member_count", "created_at"]
    search_fields = ["title", "slug"]
    detail_page, add_page, add_label = "space", "space_add", _("Make a space")

    def rows(self, actor: Actor) -> QuerySet[Space]:
        return services.list_spaces(actor).annotate(title=space_title(""), member_count=Count("memberships"))

    @admin.display(description=_("name"), ordering="title")
    def title(self, space: Space) -> str:
        return str(space)

    @admin.display(description=_("your role"), ordering="role")
    def your_role(self, space: Any) -> str:
        return str(Role(space.role).label if space.role else _("Not a member"))

    @admin.display(description=_("members"), ordering="member_count")
    def member_count(self, space: Any) -> int:
        return int(space.member_count)


def add_space(request: HttpRequest, actor: Actor) -> HttpResponseBase:
    def submit(data: dict[str, Any]) -> HttpResponseBase:
        space = services.create_space(actor, **data)
        return done(request, _("The space is ready. Add its members here."), reverse("admin:space", args=[space.id]))

    return form_page(request, space_forms.NewSpaceForm, submit, title=_("Make a space"), parent=SPACES)


def space_page(request: HttpRequest, actor: Actor, space_id: str) -> HttpResponseBase:
    def submit(data: dict[str, Any]) -> HttpResponseBase:
        members.add_member(actor, space=space_id, **data)
        return done(request, _("Added %(username)s.") % data, request.path)

    space = services.get_space(actor, space=space_id)
    return form_page(
        request,
        space_forms.MemberForm,
        submit,
        initial={"space": space.id},
        choices={"username": person_choices(suggest_people(actor))},
        template="memory/admin/identity/spaces/space.html",
        title=str(space),
        parent=SPACES,
        space=space,
        members=members.list_members(actor, space=space_id),
        has_candidates=members.list_candidates(actor, space=space_id).exists(),
        applications=listings.list_applications(actor, space=space_id),
        cut_off=listings.list_applications(actor, space=space_id, cut_off=True),
        roles=Role.choices,
        may_manage=access.managed_spaces(actor).filter(id=space.id).exists(),
    )


@require_POST
def change_member(request: HttpRequest, actor: Actor, space_id: str) -> HttpResponseBase:
    row, address = posted(request, space_forms.MemberRowForm), reverse("admin:space", args=[space_id])
    username = row["username"]
    if not row["remove"]:
        with posted_edit(
            request,
            space_forms.RoleForm,
            initial=lambda: {"role": members.get_member(actor, space=space_id, username=username).role},
            locks=[access.managed_space(actor, space_id)],
        ) as data:
            members.change_role(actor, space=space_id, username=username, **data)
        return done(request, _("Saved."), address)
    members.remove_member(actor, space=space_id, username=username)
    return done(
        request, _("Removed %(name)s.") % {"name": username}, SPACES[1] if username == actor.user.name else address
    )


@require_POST
def change_application(request: HttpRequest, actor: Actor, space_id: str) -> HttpResponseBase:
    row, address = posted(request, space_forms.ApplicationRowForm), reverse("admin:space", args=[space_id])
    if row["readmit"]:
        listings.readmit_application(actor, space=space_id, application=row["application"])
        return done(request, _("The application reads this space again."), address)
    listings.cut_off_application(actor, space=space_id, application_id=row["application"])
    return done(request, _("The application is cut off. Only an owner of this space can let it back in."), address)


def space_settings(request: HttpRequest, actor: Actor, space_id: str) -> HttpResponseBase:
    def submit(data: dict[str, Any]) -> HttpResponseBase:
        services.update_space(actor, space=space_id, **data)
        return done(request, _("Saved."), address)

    space, address = access.managed_space(actor, space_id), reverse("admin:space", args=[space_id])
    form = space_forms.PolicyForm if space.is_personal else space_forms.SpaceForm
    return edit_page(
        request,
        form,
        submit,
        title=_("Settings"),
        parent=(str(space), address),
        initial=lambda: space_forms.policy_initial(space),
        locks=[space],
    )
