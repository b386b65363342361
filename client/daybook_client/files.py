"""Reads and writes settings files, in JSON or TOML by their suffix."""

import json
import os
import shutil
import tempfile
from collections.abc import Iterator, MutableMapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import tomlkit
from tomlkit.exceptions import TOMLKitError

from daybook_client.errors import DaybookError

APP_NAME = "daybook-client"  # Names our folders, apart from a server's on the same machine.

Document = MutableMapping[str, Any]


def broken(path: Path, cause: str) -> DaybookError:
    return DaybookError(f"Can't use {path}: {cause.rstrip('.')}.", code="bad_file")


def read(path: Path) -> Document:
    """A missing or blank file is an empty document. TOML keeps its comments and layout."""
    try:
        with _naming(path):
            text = path.read_bytes().decode("utf-8-sig") if path.exists() else ""
        document = tomlkit.parse(text) if path.suffix == ".toml" else json.loads(text if text.strip() else "{}")
    except UnicodeDecodeError:
        raise broken(path, "it isn't saved as UTF-8") from None
    except (ValueError, TOMLKitError, RecursionError) as error:
        raise broken(path, f"it isn't valid {path.suffix[1:].upper()} ({error})") from None
    if not isinstance(document, dict):
        raise broken(path, "it must hold an object")
    return document


def render(path: Path, document: Document) -> str:
    if path.suffix == ".toml":
        return tomlkit.dumps(document)
    return json.dumps(document, indent=2, ensure_ascii=False) + "\n" if document else ""


def write(path: Path, text: str, *, mode: int | None = None) -> None:
    """All at once, and through a link. With no `mode`, a file keeps its own and a new one is private."""
    with _naming(path):
        target = path.resolve()
        target.parent.mkdir(parents=True, exist_ok=True)
        handle, name = tempfile.mkstemp(dir=target.parent, prefix=f".{target.name}.")
        draft = Path(name)
        try:
            with os.fdopen(handle, "wb") as file:
                # Half of a surrogate pair, which JSON may hold, goes back as the escape that it came as.
                file.write(text.encode(errors="backslashreplace"))
                file.flush()
                os.fsync(handle)
            if mode is not None:
                draft.chmod(mode)
            elif target.exists():
                shutil.copymode(target, draft)
            draft.replace(target)
        finally:
            draft.unlink(missing_ok=True)


def remove(path: Path) -> None:
    with _naming(path):
        path.unlink(missing_ok=True)


def part(path: Path, parent: Document, name: str, empty: Any) -> Any:
    """`parent[name]`, which must be of the kind of `empty`. It is `empty` when absent."""
    found = parent.get(name, empty)
    if not isinstance(found, type(empty)):
        kind = {dict: "a set of named entries", list: "a list", str: "text", bool: "true or false"}[type(empty)]
        raise broken(path, f"`{name}` must be {kind}")
    return found


@contextmanager
def _naming(path: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise broken(path, error.strerror or str(error)) from None
