from dataclasses import dataclass, field
from typing import Any

from django import forms
from django.db.models import QuerySet
from django.http import HttpRequest, HttpResponseBase
from django.urls import reverse, reverse_lazy
from django.utils.translation import gettext_lazy as _

from memory.admin.base import tickets
from memory.admin.base.columns import space_title
from memory.admin.base.forms import Form, edit_page, form_page, posted, space_choices
from memory.admin.base.lists import ScopedList, SpaceFilter
from memory.admin.base.site import Crumb, done
from memory.identity import access
from memory.identity.access import Actor
from memory.identity.models import Project
from memory.identity.spaces import projects
from memory.notes import loading

PROJECTS: Crumb = (_("Projects"), reverse_lazy("admin:memory_project_changelist"))


class ProjectForm(Form):
    name = forms.CharField(label=_("Name"))


class NewProjectForm(ProjectForm):
    space = forms.ChoiceField(label=_("Space"))
    path = forms.CharField(label=_("Folder"), help_text=_("Such as projects/website. Its notes belong to the project."))


class MovesSeenForm(Form):
    moves_seen = forms.CharField(required=False)


@dataclass
class Preview:
    """The pins that an act would move. The page's button sends their digest, so that none moves unannounced."""

    moves: list[loading.PinMove] = field(default_factory=list)

    @property
    def digest(self) -> str:
        return tickets.digest([(move.note.id, move.before_in_words, move.after_in_words) for move in self.moves])

    def was_seen(self, request: HttpRequest) -> bool:
        return not self.moves or posted(request, MovesSeenForm)["moves_seen"] == self.digest


class ProjectList(ScopedList):
    list_display = ["name", "space", "path", "created_at"]
    list_filter = [SpaceFilter]
    search_fields = ["name", "space_title", "path"]
    detail_page, add_page, add_label = "project", "project_add", _("Add a project")
    empty_hint = _("A project is a folder of a space with its own context, which loads when an agent names it.")

    def rows(self, actor: Actor) -> QuerySet[Project]:
        return projects.list_projects(actor).annotate(space_title=space_title())


def add_project(request: HttpRequest, actor: Actor) -> HttpResponseBase:
    def submit(data: dict[str, Any]) -> HttpResponseBase | None:
        preview.moves = loading.moves_if_marked(actor, **data)
        if not preview.was_seen(request):
            return None
        project = projects.create_project(actor, **data)
        return done(request, _("Saved."), reverse("admin:project", args=[project.id]))

    preview = Preview()
    return form_page(
        request,
        NewProjectForm,
        submit,
        title=_("Add a project"),
        parent=PROJECTS,
        choices={"space": space_choices(access.writable_spaces(actor))},
        template="memory/admin/identity/spaces/pin_moves.html",
        preview=preview,
    )


def project_page(request: HttpRequest, actor: Actor, project_id: str) -> HttpResponseBase:
    def submit(data: dict[str, Any]) -> HttpResponseBase:
        projects.rename_project(actor, project=project_id, **data)
        return done(request, _("Saved."), request.path)

    project = projects.get_project(actor, project=project_id)
    return edit_page(
        request,
        ProjectForm,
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
    def submit(data: dict[str, Any]) -> HttpResponseBase | None:
        if not preview.was_seen(request):
            return None
        projects.unmark_project(actor, project=project_id)
        return done(request, _("The folder is no longer a project."), PROJECTS[1])

    project = access.get_writable(actor, Project, project_id)
    preview = Preview(loading.moves_if_unmarked(actor, project=project_id))
    return form_page(
        request,
        Form,
        submit,
        title=_("Unmark"),
        intro=_("Its notes stay in the folder. Its ranking, attached sets and loose pins go for good."),
        button=_("Unmark the project"),
        parent=(project.name, reverse("admin:project", args=[project_id])),
        template="memory/admin/identity/spaces/pin_moves.html",
        preview=preview,
        danger=True,
    )
