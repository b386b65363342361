"""Writes the snippets that a person pastes to connect each kind of agent."""

import json
from dataclasses import dataclass
from shlex import quote

from django.utils.translation import gettext as _

from contexts.connect.download import FILE_NAME


@dataclass(frozen=True)
class Step:
    advice: str
    language: str
    code: str


@dataclass(frozen=True)
class Way:
    slug: str
    title: str
    steps: list[Step]


def ways(*, url: str, key: str, project: str = "") -> list[Way]:
    """`project` is space-slug/path."""
    client = quote(f"{url}/{FILE_NAME}")
    install = Step(
        _("Install the client from this server, unless you already have the daybook command."),
        "sh",
        f"uv tool install {client}",
    )

    def tool(slug: str, title: str, effect: str) -> Way:
        command = f"DAYBOOK_KEY={key} daybook connect {slug} --url {quote(url)}"
        advice = _("Run this in your repository, then restart %(tool)s.") % {"tool": title}
        tie = f" --project={quote(project)}" if project else ""
        return Way(slug, title, [install, Step(f"{advice} {effect}", "sh", command + tie)])

    gets_tools = _("It gets tools to load context, recall and remember.")
    hooks = _("Each session then starts with your context, each prompt gets its recall, and each turn is recorded.")
    headers = {"Authorization": f"Bearer {key}"}
    address = {"mcpServers": {"daybook": {"type": "http", "url": f"{url}/mcp", "headers": headers}}}
    mcp = _("For any MCP client that speaks HTTP. A hosted connector needs only the address, and asks you to sign in.")
    python = [
        Step(_("Install the client from this server."), "sh", f"pip install {client}"),
        Step(_("Put what these calls return into your prompt."), "python", _python(url, key, project)),
    ]
    return [
        tool("claude-code", "Claude Code", hooks),
        tool("cursor", "Cursor", gets_tools),
        tool("codex", "Codex", gets_tools),
        Way("mcp", _("MCP address"), [Step(mcp, "json", json.dumps(address, indent=2))]),
        Way("curl", "curl", [Step(_("Load the context for a session."), "sh", _curl(url, key, project))]),
        Way("python", "Python", python),
    ]


def _curl(url: str, key: str, project: str) -> str:
    body = json.dumps({"project": project} if project else {}, ensure_ascii=False)
    lines = [
        f"curl {quote(f'{url}/api/v1/sessions/start')}",
        f"-H 'Authorization: Bearer {key}'",
        f"-H 'Content-Type: application/json' -d {quote(body)}",
    ]
    return " \\\n  ".join(lines)


def _python(url: str, key: str, project: str) -> str:
    return (
        "from daybook_client import Daybook\n\n"
        f"with Daybook({url!r}, {key!r}) as daybook:\n"
        f"    print(daybook.start_session({f'project={project!r}' if project else ''})['text'])\n"
        "    print(daybook.recall('What did we decide last week?')['text'])"
    )
