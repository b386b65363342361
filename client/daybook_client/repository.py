"""The file that ties a repository to a project. Anyone may have written it, so it holds no key and earns none."""

from dataclasses import dataclass
from pathlib import Path

from daybook_client import files

FILE_NAME = ".daybook.toml"


@dataclass(frozen=True)
class Repository:
    url: str = ""
    project: str = ""
    record: bool = True


def find(directory: Path) -> Repository:
    path = next((folder / FILE_NAME for folder in _upwards(directory) if (folder / FILE_NAME).is_file()), None)
    if path is None:
        return Repository()
    document = files.read(path)
    # A misspelt `record = false` must not pass in silence.
    if unknown := sorted(document.keys() - vars(Repository()).keys()):
        raise files.broken(path, f"`{unknown[0]}` is none of url, project and record")
    return Repository(
        url=str(files.part(path, document, "url", "")).strip(),
        project=str(files.part(path, document, "project", "")).strip(),
        record=files.part(path, document, "record", True),
    )


def tie(directory: Path, *, url: str, project: str) -> Path:
    """Writes at the root of the repository that `directory` is in, unless a nearer folder has the file."""
    roots = (folder for folder in _upwards(directory) if (folder / FILE_NAME).exists() or (folder / ".git").exists())
    path = next(roots, directory) / FILE_NAME
    if path.is_symlink():
        raise files.broken(path, "it is a link")
    document = files.read(path)
    document.update(url=url, project=project)
    files.write(path, files.render(path, document), mode=0o644)
    return path


def _upwards(directory: Path) -> list[Path]:
    return [directory.resolve(), *directory.resolve().parents]
