from typing import Any

from django.contrib import admin
from django.db.models import Count, QuerySet
from django.http import HttpRequest, HttpResponseBase
from django.urls import reverse, reverse_lazy
from django.utils.translation import gettext_lazy as _
from django.views.decorators.http import require_POST

from memory.admin.base.forms import (
    confirm_page,
    edit_page,
    form_page,
    person_choices,
    posted,
    posted_edit,
    space_choices,
)
from memory.admin.base.lists import ScopedList, SpaceFilter
from memory.admin.base.site import Crumb, done
from memory.admin.identity import space_forms
from memory.identity import access
from memory.identity.access import Actor
from memory.identity.applications import listings
from memory.identity.models import Project, Role, Space
from memory.identity.spaces import members, projects, services

SPACES: Crumb = (_("Spaces"), reverse_lazy("admin:memory_space_changelist"))
PROJECTS: Crumb = (_("Projects"), reverse_lazy("admin:memory_project_changelist"))


class SpaceList(ScopedList):
    list_display = ["title", "slug", "your_role", "member_count"]
    search_fields = ["name", "slug"]
    detail_page, add_page, add_label = "space", "space_add", _("Make a space")

    def rows(self, actor: Actor) -> QuerySet[Space]:
        return services.list_spaces(actor).annotate(member_count=Count("memberships"))

    @admin.display(description=_("name"), ordering="name")
    def title(self, space: Space) -> str:
        return str(space)

    @admin.display(description=_("your role"))
    def your_role(self, space: Any) -> str:
        return str(Role(space.role).label if space.role else _("Not a member"))

    @admin.display(description=_("members"))
    def member_count(self, space: Any) -> int:
        return int(space.member_count)


class ProjectList(ScopedList):
    list_display = ["name", "space", "path"]
    list_filter = [SpaceFilter]
    search_fields = ["name", "path"]
    detail_page, add_page, add_label = "project", "project_add", _("Add a project")
    empty_hint = _("A project is a folder of a space with its own context, which loads when an agent names it.")

    def rows(self, actor: Actor) -> QuerySet[Project]:
        return projects.list_projects(actor)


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
        choices={"username": person_choices(members.list_candidates(actor, space=space_id))},
        template="memory/admin/identity/spaces/space.html",
        title=str(space),
        parent=SPACES,
        space=space,
        members=members.list_members(actor, space=space_id),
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


def add_project(request: HttpRequest, actor: Actor) -> HttpResponseBase:
    def submit(data: dict[str, Any]) -> HttpResponseBase:
        project = projects.create_project(actor, **data)
        return done(request, _("Saved."), reverse("admin:project", args=[project.id]))

    choices = {"space": space_choices(access.writable_spaces(actor))}
    return form_page(
        request, space_forms.NewProjectForm, submit, title=_("Add a project"), parent=PROJECTS, choices=choices
    )


def project_page(request: HttpRequest, actor: Actor, project_id: str) -> HttpResponseBase:
    def submit(data: dict[str, Any]) -> HttpResponseBase:
        projects.rename_project(actor, project=project_id, **data)
        return done(request, _("Saved."), request.path)

    project = projects.get_project(actor, project=project_id)
    return edit_page(
        request,
        space_forms.ProjectForm,
        submit,
        template="memory/admin/identity/spaces/project.html",
        title=project.name,
        parent=PROJECTS,
        initial=lambda: vars(project),
        locks=[project],
        whole=True,
        project=project,
        may_write=access.may_write_in(actor, project.space_id),
    )


def unmark_project(request: HttpRequest, actor: Actor, project_id: str) -> HttpResponseBase:
    def act() -> HttpResponseBase:
        projects.unmark_project(actor, project=project_id)
        return done(request, _("The folder is no longer a project."), PROJECTS[1])

    project = projects.get_project(actor, project=project_id)
    return confirm_page(
        request,
        act,
        title=_("Unmark"),
        warning=_("Its notes stay in the folder. Its ranking, attached sets and loose pins go for good."),
        button=_("Unmark the project"),
        parent=(project.name, reverse("admin:project", args=[project_id])),
    )
