"""Which server to call, and with which key. A saved key goes only to the address that it was saved for."""

import os
from dataclasses import dataclass, field
from pathlib import Path

from platformdirs import user_config_path

from daybook_client import files, repository
from daybook_client.errors import DaybookError

DEFAULT_URL = "http://127.0.0.1:8000"


@dataclass(frozen=True)
class Server:
    url: str
    key: str = field(repr=False)


def choose(url: str | None = None, key: str | None = None, *, directory: Path | None = None) -> Server:
    """Arguments come first, then DAYBOOK_URL and DAYBOOK_KEY, then what `daybook connect` saved."""
    url = url or os.environ.get("DAYBOOK_URL")
    if key := (key or os.environ.get("DAYBOOK_KEY", "")).strip():
        # The repository has no say here: it would be choosing where this key is sent.
        return Server(tidy(url or _usual_url()), key)
    url = tidy(url or repository.find(directory or Path.cwd()).url or _usual_url())
    if key := _saved_keys().get(url):
        return Server(url, key)
    raise DaybookError(
        f'There is no agent key for {url}. Make one on its "Connect an agent" page, then set DAYBOOK_URL and '
        "DAYBOOK_KEY, or run `daybook connect` with --url.",
        code="no_key",
    )


def project_on(server: Server, tied: repository.Repository) -> str | None:
    """A project of the same name on another server is another project."""
    return tied.project if tied.project and tidy(tied.url or server.url) == server.url else None


def tidy(url: str) -> str:
    return url.strip().rstrip("/").removesuffix("/api/v1")


def keys_path() -> Path:
    return user_config_path(files.APP_NAME) / "keys.json"


def save(server: Server) -> None:
    """The server saved last is the usual one."""
    document = {"url": server.url, "keys": _saved_keys() | {server.url: server.key}}
    files.write(keys_path(), files.render(keys_path(), document), mode=0o600)


def _saved_keys() -> dict[str, str]:
    keys = files.part(keys_path(), files.read(keys_path()), "keys", {})
    return {url: files.part(keys_path(), keys, url, "") for url in keys}


def _usual_url() -> str:
    return str(files.part(keys_path(), files.read(keys_path()), "url", DEFAULT_URL))
