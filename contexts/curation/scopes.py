"""A scope is a user's personal one, or a project."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any
from uuid import UUID

from memory.identity import access
from memory.identity.access import Actor, Reference
from memory.identity.models import Project
from memory.identity.spaces.projects import get_project
from memory.notes.loading import nearest_project

PERSONAL = "personal"


@dataclass(frozen=True)
class Scope:
    space_id: UUID
    project: Project | None = None

    @property
    def reference(self) -> str:
        return str(self.project.id) if self.project else PERSONAL

    @property
    def project_id(self) -> UUID | None:
        return self.project.id if self.project else None

    @property
    def columns(self) -> dict[str, Any]:
        """These column values find or make the scope's rows."""
        return {"space_id": self.space_id, "project_id": self.project_id}


def personal_scope(actor: Actor) -> Scope:
    return Scope(actor.user.personal_space_id)


def readable_scope(actor: Actor, scope: Reference) -> Scope:
    if scope == PERSONAL:
        access.require_personal_space(actor)
        return personal_scope(actor)
    project = get_project(actor, project=scope)
    return Scope(project.space_id, project)


def writable_scope(actor: Actor, scope: Reference) -> Scope:
    found = readable_scope(actor, scope)
    access.writable_space(actor, found.space_id)
    return found


def folders_of(space_ids: Iterable[UUID]) -> dict[tuple[UUID, str], UUID]:
    """Returns the id of each project of these spaces, by its space and folder."""
    projects = Project.objects.filter(space__in=space_ids).values_list("space_id", "path", "id")
    return {(space_id, path): project_id for space_id, path, project_id in projects}


def is_home(scope: Scope, space_id: UUID, path: str, folders: dict[tuple[UUID, str], UUID]) -> bool:
    """Says whether a tag pins the note at this path to this scope. A tag pins to the nearest project above, if any."""
    return space_id == scope.space_id and nearest_project(space_id, path, folders) == scope.project_id
