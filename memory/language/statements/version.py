"""Stored keys carry the version of the rules that made them. It is a hash of the rules' files, so nobody raises it."""

import zlib
from pathlib import Path

import Stemmer

_LANGUAGE = Path(__file__).parent.parent
TERM_FILES = ("terms.py", "terms.toml", "detection.py", "folding.py")
_PARSER_FILES = ("statements/reading.py", "statements/claims.py", "statements/rules.py")


def version_of(*paths: str | Path) -> int:
    """Hashes the stemmer's version and the given files and folders. A relative path is in `memory/language/`."""
    files = []
    for path in map(_LANGUAGE.joinpath, paths):
        files += [*path.rglob("*.py"), *path.rglob("*.toml")] if path.is_dir() else [path]
    return zlib.crc32(b"".join([Stemmer.version().encode(), *sorted(file.read_bytes() for file in files)]))


KEYS_VERSION = version_of(*_PARSER_FILES, "statements/data", "negation.py", "negation.toml", "numerals.py", *TERM_FILES)
