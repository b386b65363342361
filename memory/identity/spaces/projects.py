from django.db import transaction
from django.db.models import QuerySet
from django.utils.translation import gettext as _

from memory.core.errors import Conflict, Invalid, NotFound
from memory.core.validators import NAME_LENGTH, check_name, check_storable
from memory.identity import access, audit
from memory.identity.access import Actor, Reference
from memory.identity.models import Project


def list_projects(actor: Actor, *, space: Reference | None = None) -> QuerySet[Project]:
    projects = access.readable(actor, Project).select_related("space").order_by("path", "id")
    return projects.filter(space=access.readable_space(actor, space)) if space else projects


def get_project(actor: Actor, *, project: Reference) -> Project:
    """Finds a project by its id, or by "space-slug/path"."""
    if access.as_uuid(project):
        return access.get(list_projects(actor), project)
    slug, _slash, path = check_storable("project", str(project)).partition("/")
    if found := list_projects(actor).filter(space__slug=slug, path=path.strip("/")).first():
        return found
    raise NotFound(_("project"))


@transaction.atomic
def create_project(actor: Actor, *, path: str, space: Reference | None = None, name: str = "") -> Project:
    home = access.writable_space(actor, space)
    path = check_folder(path)
    name = check_name("name", name or path.rpartition("/")[2][:NAME_LENGTH])
    project, created = Project.objects.get_or_create(space=home, path=path, defaults={"name": name})
    if not created:
        raise Conflict(_("This folder is already a project."), details={"id": project.id})
    audit.record(actor, "project.create", project)
    return project


@transaction.atomic
def rename_project(actor: Actor, *, project: Reference, name: str) -> Project:
    found = access.get_writable(actor, Project, get_project(actor, project=project).id, lock=True)
    before = audit.snapshot(found, "name")
    found.name = check_name("name", name)
    found.save(update_fields=["name"])
    audit.record(actor, "project.update", found, changes=audit.changes_since(before, found))
    return found


@transaction.atomic
def move_project(actor: Actor, *, project: Reference, path: str) -> Project:
    """The project moves to another folder, with all that was curated for it. No note moves."""
    found = access.get_writable(actor, Project, get_project(actor, project=project).id, lock=True)
    before = audit.snapshot(found, "path")
    found.path = check_folder(path)
    if other := Project.objects.filter(space=found.space_id, path=found.path).exclude(id=found.id).first():
        raise Conflict(_("This folder is already a project."), details={"id": other.id})
    found.save(update_fields=["path"])
    audit.record(actor, "project.update", found, changes=audit.changes_since(before, found))
    return found


@transaction.atomic
def unmark_project(actor: Actor, *, project: Reference) -> None:
    """The folder's notes stay. What was curated for the project goes for good, so a key may not do it."""
    found = access.get_writable(actor, Project, get_project(actor, project=project).id)
    access.require_person(actor)
    audit.record(actor, "project.delete", found)
    found.delete()


def check_folder(path: str) -> str:
    path = check_name("path", path, length=500).strip("/")
    if "\\" in path or any(part.strip() in ("", ".", "..") for part in path.split("/")):
        raise Invalid("path", _("Name a folder inside the space, such as projects/website."))
    return path
