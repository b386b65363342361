"""Our entries in a settings document. Each function changes it in place, and leaves all that isn't ours."""

import shlex
import sys
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import tomlkit

from daybook_client import files
from daybook_client.files import Document

SERVER_NAME = "daybook"
# -P keeps the repository that the agent works in off the import path.
LAUNCH = ("-P", "-m", "daybook_client")
HOOK_ARGUMENTS = (*LAUNCH, "hook", "claude-code")
HOOK_TIMEOUT_SECONDS = 10


def stdio_server(*options: str, **fields: Any) -> dict[str, Any]:
    """By the interpreter's full path, since an editor seldom has the shell's PATH."""
    return {**fields, "command": sys.executable, "args": [*LAUNCH, "mcp", *options]}


def has_server(path: Path, document: Document, table: str) -> bool:
    entry = files.part(path, files.part(path, document, table, {}), SERVER_NAME, {})
    return LAUNCH[-1] in files.part(path, entry, "args", [])


def add_server(path: Path, document: Document, table: str, entry: dict[str, Any]) -> None:
    if has_server(path, document, table):
        ours = document[table][SERVER_NAME]
        ours.update({name: entry[name] for name in ("command", "args") if ours.get(name) != entry[name]})
    elif SERVER_NAME in document.get(table, {}):
        raise files.broken(path, f"it has another MCP server named `{SERVER_NAME}`. Remove or rename that one")
    elif table in document:
        document[table][SERVER_NAME] = _inline(entry) if _has_dotted_keys(document, table) else entry
    else:
        document[table] = {SERVER_NAME: entry}


def remove_server(path: Path, document: Document, table: str) -> None:
    if has_server(path, document, table):
        del document[table][SERVER_NAME]
        if not document[table]:
            del document[table]


def add_hooks(path: Path, document: Document, events: Sequence[str]) -> None:
    hooks = document["hooks"] = files.part(path, document, "hooks", {})
    command = shlex.join([sys.executable, *HOOK_ARGUMENTS])
    for event in events:
        groups = hooks[event] = files.part(path, hooks, event, [])
        ours = [hook for group in groups for hook in _ours_in(group)]
        for hook in ours:
            hook["command"] = command
        if not ours:
            groups.append({"hooks": [{"type": "command", "command": command, "timeout": HOOK_TIMEOUT_SECONDS}]})


def remove_hooks(path: Path, document: Document, events: Sequence[str]) -> None:
    hooks = files.part(path, document, "hooks", {})
    for event in events:
        for group in list(files.part(path, hooks, event, [])):
            for hook in _ours_in(group):
                group["hooks"].remove(hook)
                if not group["hooks"]:
                    hooks[event].remove(group)
                if not hooks[event]:
                    del hooks[event]
                if not hooks:
                    del document["hooks"]


def _has_dotted_keys(document: Document, table: str) -> bool:
    """Beside `table.name.key = …`, a [header] would swallow the settings below it."""
    keys = [key for key, _value in document.body] if isinstance(document, tomlkit.TOMLDocument) else []
    return any(key is not None and key.key == table and key.is_dotted() for key in keys)


def _inline(entry: dict[str, Any]) -> Any:
    inline = tomlkit.inline_table()
    inline.update(entry)
    return inline


def _ours_in(group: Any) -> list[dict[str, Any]]:
    hooks = group.get("hooks") if isinstance(group, dict) else None
    return [
        hook
        for hook in (hooks if isinstance(hooks, list) else [])
        if isinstance(hook, dict) and shlex.join(HOOK_ARGUMENTS) in str(hook.get("command"))
    ]
