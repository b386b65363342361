import os
import sys
from argparse import ArgumentParser, Namespace
from getpass import getpass
from pathlib import Path

from daybook_client import files, repository, servers
from daybook_client.clients import Daybook
from daybook_client.connecting import tools
from daybook_client.errors import DaybookError
from daybook_client.servers import Server

HELP = "Connect Claude Code, Cursor or Codex to a Daybook server."


def add_arguments(parser: ArgumentParser) -> None:
    parser.epilog = "The key is taken from DAYBOOK_KEY, or from an earlier `daybook connect`, or else asked for."
    parser.add_argument("tool", choices=list(tools.known()))
    parser.add_argument("--url", help="the server's address (default: DAYBOOK_URL, or the one connected last)")
    parser.add_argument("--project", metavar="SPACE/PATH", help="tie this repository to a project")
    parser.add_argument("--create", action="store_true", help="make that project if there is none")
    parser.add_argument("--undo", action="store_true", help="take Daybook out of the tool's settings")


def run(args: Namespace) -> int:
    tool = tools.known()[args.tool]
    if args.undo:
        _disconnect(tool)
        return 0
    # Every file is read, and the server asked, before anything is written.
    changes = tools.to_connect(tool)
    repository.find(Path.cwd())
    server = _choose_server(args.url)
    with Daybook(server.url, server.key, timeout=10, retries=0) as daybook:
        username = daybook.me()["username"]
        if args.project:
            _check_project(daybook, args.project, create=args.create)
    servers.save(server)
    _apply(changes)
    if args.project:
        path = repository.tie(Path.cwd(), url=server.url, project=args.project)
        print(f"{path} ties this repository to {args.project}. It holds no key, so you can commit it.")
    print(f"{tool.title} is connected to {server.url} as {username}. Restart it to begin.")
    if tool.claude_folder:
        print(f"Your prompts and its replies are recorded, except where {repository.FILE_NAME} has `record = false`.")
    return 0


def _choose_server(url: str | None) -> Server:
    url = url or os.environ.get("DAYBOOK_URL")
    try:
        server = servers.choose(url)
    except DaybookError as error:
        if error.code != "no_key" or not url or not sys.stdin.isatty():
            raise
        server = servers.choose(url, getpass(f"Agent key for {url}: "))
    named = servers.tidy(repository.find(Path.cwd()).url)
    if not url and named not in ("", server.url):
        raise DaybookError(f"This repository names the server {named!r}. Say with --url which one your key is for.")
    return server


def _check_project(daybook: Daybook, project: str, *, create: bool) -> None:
    slugs = {space["id"]: space["slug"] for space in daybook.list_all("/spaces")}
    names = {found["id"]: f"{slugs[found['space']]}/{found['path']}" for found in daybook.projects()}
    if project in names or project.rstrip("/") in names.values():
        return
    space, _slash, path = project.partition("/")
    if not create or not path:
        raise DaybookError(
            f"There is no project {project}. You have: {', '.join(names.values()) or 'none'}. "
            "To make one, name it as SPACE/PATH (such as personal/website) and add --create."
        )
    daybook.request("POST", "/projects", space=space, path=path)


def _disconnect(tool: tools.Tool) -> None:
    changes = tools.to_disconnect(tool)
    _apply(changes)
    print(f"{tool.title} is disconnected." if changes else f"{tool.title} wasn't connected.")
    if changes and not any(map(tools.may_be_connected, tools.known().values())):
        files.remove(servers.keys_path())
        print("No tool is left, so the saved keys are deleted. They stay valid until you revoke them in the admin.")


def _apply(changes: tools.Changes) -> None:
    tools.apply(changes)
    for path in changes:
        print(f"{'Wrote' if path.exists() else 'Removed'} {path}")
