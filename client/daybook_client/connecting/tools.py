"""Where each tool keeps the user's own settings, and how they are to change."""

import os
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from daybook_client import files
from daybook_client.connecting import entries
from daybook_client.errors import DaybookError

SKILLS = Path(__file__).parent.parent / "skills"
HOOK_EVENTS = ("SessionStart", "UserPromptSubmit", "Stop", "SessionEnd")

Changes = dict[Path, str]  # The new text of each file that changes. Blank text removes it.


@dataclass(frozen=True)
class Tool:
    title: str
    servers_file: Path
    servers_table: str
    server: dict[str, Any]
    claude_folder: Path | None = None  # Takes the hooks and skills.


def known() -> dict[str, Tool]:
    home, claude, codex = Path.home(), os.environ.get("CLAUDE_CONFIG_DIR"), os.environ.get("CODEX_HOME")
    return {
        "claude-code": Tool(
            "Claude Code",
            Path(claude or home) / ".claude.json",
            "mcpServers",
            entries.stdio_server("--no-recording", type="stdio"),  # The hooks record.
            Path(claude or home / ".claude"),
        ),
        "cursor": Tool(
            "Cursor",
            home / ".cursor" / "mcp.json",
            "mcpServers",
            entries.stdio_server("--directory", "${workspaceFolder}", type="stdio"),
        ),
        "codex": Tool(
            "Codex",
            Path(codex or home / ".codex") / "config.toml",
            "mcp_servers",
            # Codex passes on only the variables that it is told to.
            entries.stdio_server(env_vars=["DAYBOOK_URL", "DAYBOOK_KEY", "XDG_CONFIG_HOME"]),
        ),
    }


def to_connect(tool: Tool) -> Changes:
    changes = _edited(tool.servers_file, entries.add_server, tool.servers_table, tool.server)
    if folder := tool.claude_folder:
        changes |= _edited(folder / "settings.json", entries.add_hooks, HOOK_EVENTS)
        changes |= {
            copy: source.read_text("utf-8")
            for source, copy in _skill_files(folder)
            if not copy.is_file() or copy.read_bytes() != source.read_bytes()
        }
    return changes


def to_disconnect(tool: Tool) -> Changes:
    changes = _edited(tool.servers_file, entries.remove_server, tool.servers_table)
    if folder := tool.claude_folder:
        changes |= _edited(folder / "settings.json", entries.remove_hooks, HOOK_EVENTS)
        changes |= {copy: "" for _source, copy in _skill_files(folder) if copy.is_file()}
    return changes


def may_be_connected(tool: Tool) -> bool:
    try:
        return entries.has_server(tool.servers_file, files.read(tool.servers_file), tool.servers_table)
    except DaybookError:
        return True


def apply(changes: Changes) -> None:
    for path, text in changes.items():
        if text.strip():
            files.write(path, text)
        elif path.is_symlink():
            files.write(path, "{}\n" if path.suffix == ".json" else "")
        else:
            files.remove(path)
            if path.name == "SKILL.md":
                with suppress(OSError):  # The user keeps other files there.
                    path.parent.rmdir()


def _edited(path: Path, edit: Callable[..., None], *arguments: object) -> Changes:
    document = files.read(path)
    before = files.render(path, document)
    edit(path, document, *arguments)
    after = files.render(path, document)
    if after == before:
        return {}
    # Taking out a last TOML table leaves the blank line that was above it.
    return {path: after.removesuffix("\n") if after.endswith("\n\n") else after}


def _skill_files(claude_folder: Path) -> Iterator[tuple[Path, Path]]:
    for source in sorted(SKILLS.glob("*/**/*.md")):
        yield source, claude_folder / "skills" / source.relative_to(SKILLS)
