import json
import os
from pathlib import Path

import mcp
import pytest
from asgiref.sync import async_to_sync

from config.mcp.tools import TOOLS
from daybook_client import Unreachable, cli
from daybook_client.stdio import projects, upstream
from daybook_client.stdio.server import build
from memory.identity.spaces.projects import create_project
from memory.memories.models import Memory
from tests.fixtures.people import agent
from tests.support.mcp import rpc


@pytest.fixture
def saved(saved, owner):
    """The server loads the SDK at its first request, which on a busy machine outlasts the wait at startup."""
    rpc(agent(owner), "tools/list")
    return saved


@async_to_sync
async def visit(server, tool, arguments, mode="auto"):
    async with mcp.Client(server or await build(Path.cwd(), recording=True), mode=mode) as client:
        names = {listed.name for listed in (await client.list_tools()).tools}
        return names, await client.call_tool(tool, arguments), client.instructions


@pytest.mark.parametrize("mode", ["auto", "legacy"])
def test_the_installed_server_forwards_with_the_repositorys_project(home, saved, owner, team, mode):
    project = create_project(owner, space="team", path="shop")
    cli.run("connect", ["claude-code", "--project", "team/shop"])
    entry = json.loads((home / ".claude.json").read_text())["mcpServers"]["daybook"]
    launch = mcp.StdioServerParameters(command=entry["command"], args=entry["args"], env=dict(os.environ))

    names, result, instructions = visit(launch, "remember", {"text": "We keep guest checkout."}, mode)

    assert names == TOOLS.keys() - {"record_round"}
    assert "their team" in instructions
    assert Memory.objects.get(id=result.structured_content["id"]).project == project


def test_refusals_come_through_and_an_outage_keeps_the_tools(saved, monkeypatch):
    _names, result, _instructions = visit(None, "recall", {})
    assert result.is_error and "query" in result.content[0].text

    async def unreachable(*args, **kwargs):
        raise Unreachable("No answer.")

    monkeypatch.setattr(upstream, "ask", unreachable)
    names, result, _instructions = visit(None, "search", {"query": "kettle"})
    assert names == TOOLS.keys() and result.is_error


def test_it_starts_with_a_server_that_it_has_never_reached(down):
    names, result, _instructions = visit(None, "recall", {"query": "kettle"})
    assert "recall" in names and names < TOOLS.keys()
    assert result.is_error and f"{down.url} isn't answering" in result.content[0].text


def test_it_starts_with_no_key():
    _names, result, _instructions = visit(None, "start_session", {})
    assert result.is_error and "daybook connect" in result.content[0].text


@pytest.mark.parametrize(
    ("tool", "arguments", "project"),
    [
        ("start_session", {}, "team/shop"),
        ("record_round", {"project": None}, "team/shop"),
        ("remember", {"project": "team/blog"}, "team/blog"),
        ("remember", {"project": ""}, None),
        ("remember", {"kind": "preference"}, None),
        ("remember", {"space": "handbook"}, None),
        ("recall", {}, None),
        ("search", {}, None),
    ],
)
def test_which_calls_get_the_project(tool, arguments, project):
    assert projects.fill(tool, arguments, "team/shop").get("project") == project
