"""A note's path is also the name of its file in a vault, so it must be safe as one."""

import posixpath
import re
import unicodedata
from collections.abc import Iterator
from itertools import count

from django.utils.translation import gettext as _

from memory.core.errors import Invalid
from memory.core.validators import check_name

SUFFIX = ".md"
MAX_LENGTH = 500
MAX_NAME_BYTES = 255
# Leaves room for a number or a conflict mark, and the suffix.
_STEM_BYTES = 180

# What Windows, macOS or a wiki link can't have in a name.
_AWKWARD = re.compile(r'[\\/:*?"<>|#^\[\]\x00-\x1f\x7f]+')
_WINDOWS_DEVICE = re.compile(r"con|prn|aux|nul|(com|lpt)\d", re.I)


def check(path: str) -> str:
    """Returns the path as it is stored: in composed Unicode, and ending in .md."""
    path = unicodedata.normalize("NFC", path)
    if not path.lower().endswith(SUFFIX):
        path += SUFFIX
    check_name("path", path, length=MAX_LENGTH)
    parts = path.split("/")
    if "\\" in path or re.match(r"[A-Za-z]:/", path) or any(part.strip() in ("", ".", "..") for part in parts):
        raise Invalid("path", _("Name a file inside the space, such as projects/website/plan.md."))
    if any(part.startswith(".") for part in parts):
        raise Invalid("path", _("No folder or file name may start with a dot."))
    if any(len(part.encode()) > MAX_NAME_BYTES for part in parts):
        raise Invalid(
            "path", _("No folder or file name may be longer than %(limit)s bytes.") % {"limit": MAX_NAME_BYTES}
        )
    return path


def from_title(title: str, *, inside: str = "") -> str:
    name = " ".join(_AWKWARD.sub(" ", unicodedata.normalize("NFC", title)).split())
    name = _shorten(name).strip(". ").removesuffix(SUFFIX) or "Untitled"
    if _WINDOWS_DEVICE.fullmatch(name):
        name += "_"
    return check(posixpath.join(inside, name + SUFFIX))


def folder(path: str) -> str:
    return posixpath.dirname(path)


def stem(path: str) -> str:
    return posixpath.basename(path)[: -len(SUFFIX)]


def marked(path: str, mark: str) -> str:
    """Returns a path beside this one: `plan.md` marked "2" is `plan 2.md`."""
    return check(posixpath.join(folder(path), f"{_shorten(stem(path))} {mark}{SUFFIX}"))


def alternatives(path: str) -> Iterator[str]:
    yield path
    for number in count(2):
        yield marked(path, str(number))


def common_start(path: str) -> str:
    """Returns what all the alternatives of a path start with."""
    return posixpath.join(folder(path), _shorten(stem(path)))


def _shorten(name: str) -> str:
    return name.encode()[:_STEM_BYTES].decode(errors="ignore")
