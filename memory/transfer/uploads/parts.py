"""This module opens an upload as a list of files: those in a zip, or the upload itself."""

import codecs
import io
import zipfile
import zlib
from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import PurePosixPath
from typing import IO, Any, cast

from django.conf import settings
from django.template.defaultfilters import filesizeformat
from django.utils.translation import gettext as _

from memory.core.errors import Invalid, TooLarge
from memory.transfer.vaults.files import MEMORY_FOLDER, PROJECT_MARK

# What `zipfile` raises on a damaged archive.
DAMAGE = (zipfile.BadZipFile, zlib.error, EOFError, NotImplementedError, UnicodeDecodeError)
# The list of a zip's files is held in memory. This is room for some 200,000.
LONGEST_ZIP_DIRECTORY = 24 * 1024**2
# Below this size, no ratio does harm.
HARMLESS_BYTES = 16 * 1024**2
HEAD_BYTES = 8192
MARKDOWN_SUFFIXES = (".md", ".markdown")
_ENCRYPTED, _UTF8_NAME = 0x1, 0x800


@dataclass(frozen=True)
class Part:
    name: str
    size: int
    open: Callable[[], IO[bytes]]  # It opens at the start. The upload owns the stream: don't close it.
    zipped: bool = False
    index: int = 0
    name_is_guessed: bool = False

    @property
    def suffix(self) -> str:
        return PurePosixPath(self.name).suffix.lower()

    def head(self) -> bytes:
        return self.open().read(HEAD_BYTES).removeprefix(codecs.BOM_UTF8)

    def place(self, within: str) -> str:
        return f"{self.name}, {within}" if self.zipped else within


def open_parts(file: IO[bytes], name: str) -> list[Part]:
    size = file.seek(0, io.SEEK_END)
    check_size(size)
    if _rewind(file).read(4) not in (b"PK\x03\x04", b"PK\x05\x06"):
        return [Part(name, size, partial(_rewind, file))]
    try:
        archive = zipfile.ZipFile(cast(IO[bytes], _ShortReads(file)))
    except DAMAGE:
        raise damaged() from None
    members = [info for info in archive.infolist() if not info.filename.endswith("/")]
    _check_members(members, size)
    named = {name: info for info in members if not (name := _name(info)).startswith("__MACOSX/")}
    folder = _wrapping_folder(named)
    return [
        Part(
            name.removeprefix(folder),
            info.file_size,
            partial(archive.open, info),
            zipped=True,
            index=index,
            name_is_guessed=_unicode_name(info) is None and not name.removeprefix(folder).isascii(),
        )
        for index, (name, info) in enumerate(sorted(named.items()))
    ]


def check_size(size: int) -> None:
    if size > (limit := settings.DAYBOOK_MAX_IMPORT_BYTES):
        raise TooLarge.of("file", _("It holds more than the limit of %(limit)s.") % {"limit": filesizeformat(limit)})


def damaged() -> Invalid:
    return Invalid("file", _("The zip is damaged or cut short. Download it again."))


def _check_members(members: Sequence[zipfile.ZipInfo], size: int) -> None:
    """`zipfile` unpacks no more than a member declares, so the declared sizes can be trusted."""
    unpacked = sum(info.file_size for info in members)
    check_size(unpacked)
    ratio = settings.DAYBOOK_MAX_ZIP_RATIO
    sizes = [(unpacked, size), *((info.file_size, info.compress_size) for info in members)]
    if any(whole > max(HARMLESS_BYTES, packed * ratio) for whole, packed in sizes):
        reason = _("It unpacks to over %(ratio)s times its size, like a zip bomb. If you trust it, unzip it first.")
        raise TooLarge.of("file", reason % {"ratio": ratio})
    if any(info.flag_bits & _ENCRYPTED for info in members):
        raise Invalid("file", _("The zip has a password. Zip it again without one."))
    # `zipfile` unpacks the other methods with no bound on memory.
    if any(info.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED) for info in members):
        raise Invalid("file", _("The zip uses an unusual compression method. Zip it again with Deflate."))
    if any(not 0 <= info.header_offset < size for info in members):
        raise damaged()


def _name(info: zipfile.ZipInfo) -> str:
    """Windows PowerShell writes backslashes."""
    return (_unicode_name(info) or info.filename).replace("\\", "/").removeprefix("./")


def _unicode_name(info: zipfile.ZipInfo) -> str | None:
    """Returns None for a name in some code page. macOS and Linux write UTF-8 without saying so."""
    # From Python 3.12 on, `zipfile` takes the name from a Unicode field of the member, if it has one.
    if info.flag_bits & _UTF8_NAME or info.filename != info.orig_filename:
        return info.filename
    try:
        return info.filename.encode("cp437").decode()
    except UnicodeDecodeError:
        return None


def _wrapping_folder(names: Collection[str]) -> str:
    """Zipping a folder puts its name before every path. A vault's memory folder or project is no such wrapping."""
    tops = {"".join(name.partition("/")[:2]) for name in names}
    top = tops.pop() if len(tops) == 1 else ""
    return top if top.endswith("/") and top != f"{MEMORY_FOLDER}/" and top + PROJECT_MARK not in names else ""


def _rewind(file: IO[bytes]) -> IO[bytes]:
    file.seek(0)
    return file


class _ShortReads:
    """`zipfile` reads the whole directory in one call, which is the only moment to refuse an endless one."""

    def __init__(self, file: IO[bytes]) -> None:
        self.file = file

    def __getattr__(self, name: str) -> Any:
        return getattr(self.file, name)

    def read(self, size: int = -1) -> bytes:
        if size > LONGEST_ZIP_DIRECTORY:
            raise TooLarge.of("file", _("The zip holds too many files. Split it into several."))
        return self.file.read(size)
