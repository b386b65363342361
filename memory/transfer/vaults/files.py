"""This module says which files belong to a vault, and how their bytes become text and back."""

import codecs
import hashlib
import posixpath

from django.conf import settings
from django.utils.translation import gettext as _

from memory.core.errors import Invalid, TooLarge
from memory.core.validators import check_storable
from memory.notes import front_matter, paths
from memory.notes.front_matter import Document
from memory.notes.markup import unix_lines

MEMORY_FOLDER = "memory"
PROJECT_MARK = ".daybook-project"


def is_vault_file(path: str) -> bool:
    """A vault's files are Markdown files and project marks, outside hidden folders such as .git and .obsidian."""
    *folders, name = path.split("/")
    if any(is_ignored_folder(folder) for folder in folders):
        return False
    return is_project_mark(path) or (name.lower().endswith(paths.SUFFIX) and not name.startswith("."))


def is_ignored_folder(name: str) -> bool:
    return (name.startswith(".") and name not in (".", "..")) or name in ("__MACOSX", "node_modules")


def is_project_mark(path: str) -> bool:
    return path.endswith(f"/{PROJECT_MARK}")


def in_memory_folder(path: str) -> bool:
    return posixpath.dirname(path) == MEMORY_FOLDER and not is_project_mark(path)


def check_size(path: str, size: int) -> None:
    """The limit is loose: a note's own excludes line ends and front matter, and a category lists many texts."""
    limit = settings.DAYBOOK_MAX_TEXT_BYTES
    if size > limit * (32 if in_memory_folder(path) else 2) + 4 * front_matter.MAX_CHARACTERS:
        raise TooLarge(_("Larger than the limit of %(limit)s bytes.") % {"limit": f"{limit:,}"})


def digest(data: bytes | str) -> str:
    return hashlib.sha256(data.encode() if isinstance(data, str) else data).hexdigest()


def decode(data: bytes) -> str:
    try:
        return check_storable("file", unix_lines(data.decode("utf-8-sig")))
    except UnicodeDecodeError:
        raise Invalid("file", _("Not UTF-8 text. Save it as UTF-8.")) from None


def parse(data: bytes) -> Document:
    return front_matter.split(decode(data))


def encode(text: str, *, like: bytes | None = None) -> bytes:
    """Keeps the byte order mark and the line ends of `like`, the file that the text replaces."""
    data = unix_lines(text).encode()
    if like and b"\r\n" in like:
        data = data.replace(b"\n", b"\r\n")
    return codecs.BOM_UTF8 + data if like and like.startswith(codecs.BOM_UTF8) else data


def as_read_back(document: Document) -> Document:
    """Returns what parsing this document's file would give."""
    return Document(document.front_matter, unix_lines(document.body))
