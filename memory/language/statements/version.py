"""Stored keys carry the version of the rules that made them. It is a hash of the rules' files, so nobody raises it."""

import inspect
import zlib
from collections.abc import Callable
from pathlib import Path
from typing import Any

import Stemmer

from memory.language.dates.numerals import read_number
from memory.language.statements.reading import read
from memory.language.text import terms


def version_of(*, folders: list[Callable[..., Any]], modules: list[Callable[..., Any]]) -> int:
    """Each folder or module is named by one of its functions. The TOML files beside and below it count too."""
    files = set()
    for function in folders + modules:
        path = Path(inspect.getfile(inspect.unwrap(function)))
        files |= {*path.parent.rglob("*.toml"), *(path.parent.glob("*.py") if function in folders else [path])}
    return zlib.crc32(b"".join([Stemmer.version().encode(), *sorted(file.read_bytes() for file in files)]))


KEYS_VERSION = version_of(folders=[read], modules=[terms, read_number])
