"""The client isn't on PyPI, so each server offers the one that it was installed with, as source that pip can build."""

import io
import tarfile
from functools import cache
from pathlib import Path

import daybook_client

FILE_NAME = "daybook-client.tar.gz"

_PACKAGE = Path(daybook_client.__file__).parent


@cache
def client_archive() -> bytes:
    # The server's wheel carries it inside the package.
    packed = _PACKAGE / "pyproject.toml"
    files = {
        f"{_PACKAGE.name}/{path.relative_to(_PACKAGE).as_posix()}": path
        for path in sorted(_PACKAGE.rglob("*"))
        if path.is_file() and path.suffix in (".py", ".typed", ".json", ".md")
    }
    files[packed.name] = packed if packed.is_file() else _PACKAGE.parent / packed.name
    buffer = io.BytesIO()
    with tarfile.open(fileobj=buffer, mode="w:gz") as archive:
        for name, path in files.items():
            # Not `add`, which would tell anyone the name of the server's account.
            member, content = tarfile.TarInfo(f"daybook-client/{name}"), path.read_bytes()
            member.size = len(content)
            archive.addfile(member, io.BytesIO(content))
    return buffer.getvalue()
