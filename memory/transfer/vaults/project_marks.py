"""A project's mark is a small hidden file in its folder, so it goes wherever the folder goes."""

import posixpath
from dataclasses import dataclass

from django.utils.translation import gettext as _

from memory.core.errors import Conflict
from memory.core.validators import NAME_LENGTH
from memory.identity.access import Actor
from memory.identity.models import Project
from memory.identity.spaces import projects
from memory.notes import front_matter
from memory.transfer.vaults import files
from memory.transfer.vaults.folder import Folder
from memory.transfer.vaults.models import Vault
from memory.transfer.vaults.report import Outcome, Report


def default_name(folder: str) -> str:
    return posixpath.basename(folder)[:NAME_LENGTH]


def read_name(path: str, data: bytes) -> str:
    settings = front_matter.check(files.decode(data))
    return front_matter.get_text(settings, "name").strip() or default_name(posixpath.dirname(path))


def _mark(folder: str) -> str:
    return f"{folder}/{files.PROJECT_MARK}"


@dataclass(frozen=True)
class ProjectSync:
    actor: Actor
    vault: Vault
    folder: Folder
    report: Report
    force: bool

    def run(self) -> None:
        current = list(Project.objects.filter(space=self.vault.space))
        marked = {project.path for project in current}
        for project_id in self.vault.project_marks.keys() - {str(project.id) for project in current}:
            self._project_is_gone(project_id, marked)

        names = self._read_names()
        strangers = {folder: name for folder, name in names.items() if folder not in marked}
        for project in current:
            path = _mark(project.path)
            with self.report.attempt(path):
                if project.path in names:
                    self._settle_name(project, names[project.path])
                elif path not in self.folder.digests and not self.folder.hides(path):
                    self._mark_is_absent(project, strangers)
        for folder, name in strangers.items():
            with self.report.attempt(_mark(folder)):
                self._remember(projects.create_project(self.actor, space=self.vault.space_id, path=folder, name=name))
                self.report.add(Outcome.ADDED, _mark(folder))

    def _project_is_gone(self, project_id: str, marked: set[str]) -> None:
        """The project's mark is deleted too, unless the folder has been marked again."""
        folder, _name = self.vault.project_marks[project_id]
        path = _mark(folder)
        with self.report.skipping(path):
            if path in self.folder.digests and folder not in marked:
                self.folder.delete(path)
                self.report.add(Outcome.DELETED, path)
            del self.vault.project_marks[project_id]

    def _read_names(self) -> dict[str, str]:
        """Returns the name in each mark, by folder."""
        names = {}
        for path in filter(files.is_project_mark, self.folder.digests):
            with self.report.skipping(path):
                names[posixpath.dirname(path)] = read_name(path, self.folder.read(path))
        return names

    def _settle_name(self, project: Project, name: str) -> None:
        path = _mark(project.path)
        if name != project.name and name == self.vault.project_marks.get(str(project.id), ("", ""))[1]:
            settings = front_matter.check(files.decode(self.folder.read(path)))
            self.folder.replace(path, front_matter.put(settings, "name", project.name))
            self.report.add(Outcome.WRITTEN, path)
        elif name != project.name:
            projects.rename_project(self.actor, project=project.id, name=name)
            project.name = name
            self.report.add(Outcome.UPDATED, path)
        self._remember(project)

    def _mark_is_absent(self, project: Project, strangers: dict[str, str]) -> None:
        path = _mark(project.path)
        if not (base := self.vault.project_marks.get(str(project.id))):
            self.folder.create(path, front_matter.put("", "name", project.name))
            self.report.add(Outcome.WRITTEN, path)
            self._remember(project)
        elif moved := _moved_to(base[0], base[1], strangers):
            project = projects.move_project(self.actor, project=project.id, path=moved)
            self.report.add(Outcome.RENAMED, _mark(moved), _("from %s") % path)
            self._settle_name(project, strangers.pop(moved))
        elif self.force:
            projects.unmark_project(self.actor, project=project.id)
            del self.vault.project_marks[str(project.id)]
            self.report.add(Outcome.TRASHED, path, _("no longer a project"))
        else:
            # Unmarking drops the project's loose pins, sets and ranking, and there is no trash for those.
            raise Conflict(_("The mark is gone, but the project is kept. To unmark it, sync with --force."))

    def _remember(self, project: Project) -> None:
        self.vault.project_marks[str(project.id)] = [project.path, project.name]


def _moved_to(old_folder: str, old_name: str, strangers: dict[str, str]) -> str | None:
    """Finds a new mark with the same name or, if neither names its project, the only new one beside the old folder."""
    same = [folder for folder, name in strangers.items() if name == old_name]
    if not same and old_name == default_name(old_folder):
        beside = (folder for folder in strangers if posixpath.dirname(folder) == posixpath.dirname(old_folder))
        same = [folder for folder in beside if strangers[folder] == default_name(folder)]
    return same[0] if len(same) == 1 else None
