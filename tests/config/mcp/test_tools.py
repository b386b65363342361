import json
import os
import shutil
import subprocess
from pathlib import Path

import httpx2
import mcp
import pytest
from asgiref.sync import async_to_sync
from django.db import transaction
from jsonschema import Draft202012Validator
from mcp.client.streamable_http import streamable_http_client

from config.mcp.tools import TOOLS
from memory.identity.keys import create_key
from memory.memories.services import create_memory
from memory.notes.services import create_note
from reflection.signals.services import create_signal, today
from tests.fixtures.conversations import say
from tests.fixtures.people import Api, agent
from tests.support.mcp import call, rpc
from tests.sweep.walk import URL_PART

TYPESCRIPT = Path(__file__).parent / "typescript"


@pytest.fixture
def calls(owner):
    """Arguments that succeed, for every tool."""
    say(owner, "Which kettle did we order?", "The copper kettle.")
    note = str(create_note(owner, title="Kettle", body="Descale the kettle monthly.", tags=["always-load"]).id)
    signal = str(create_signal(owner, text="Order a kettle.", due=today(owner)).id)
    calls = {
        "start_session": {},
        "recall": {"query": "kettle"},
        "search": {"query": "kettle", "kinds": ["note", "message"]},
        "evidence": {"question": "Which kettle was ordered?"},
        "remember": {"text": "The kettle is in the second cupboard."},
        "forget": {"id": str(create_memory(owner, text="The shop opens at nine.").id)},
        "record_round": {"messages": [{"role": "user", "content": "Hello"}]},
        "list_notes": {"tag": "always-load"},
        "read_note": {"id": note},
        "write_note": {"title": "Cups", "body": "Twelve cups."},
        "update_note": {"id": note, "title": "The kettle", "version": 1},
        "edit_note": {"id": note, "op": "append", "text": "Use citric acid."},
        "list_signals": {},
        "snooze_signal": {"id": signal, "days": 2},
        "complete_signal": {"id": signal},
        "dismiss_signal": {"id": signal},
        "list_projects": {},
    }
    assert set(calls) == set(TOOLS)
    return calls


@pytest.fixture
def key(owner):
    return create_key(owner, name="agent", scope="write").secret


@pytest.mark.parametrize("mode", ["auto", "legacy"])
def test_the_python_client_lists_and_calls_every_tool(live_server, calls, key, mode):
    async def use():
        async with httpx2.AsyncClient(headers={"Authorization": f"Bearer {key}"}, timeout=60) as http:
            transport = streamable_http_client(f"{live_server.url}/mcp", http_client=http)
            async with mcp.Client(transport, mode=mode) as client:
                tools = (await client.list_tools()).tools
                return (
                    client.protocol_version,
                    tools,
                    {name: await client.call_tool(name, calls[name]) for name in calls},
                )

    version, tools, results = async_to_sync(use)()
    assert (version == "2025-11-25") == (mode == "legacy")
    assert {name: result.content for name, result in results.items() if result.is_error} == {}
    assert "Descale" in results["start_session"].structured_content["text"]
    assert [tool.name for tool in tools] == list(TOOLS)
    for tool in tools:
        checker = Draft202012Validator.FORMAT_CHECKER
        Draft202012Validator(tool.output_schema, format_checker=checker).validate(results[tool.name].structured_content)


@pytest.mark.skipif(
    not (TYPESCRIPT / "node_modules").exists() and not os.environ.get("CI"),
    reason="Run `npm install` in tests/config/mcp/typescript.",
)
@pytest.mark.parametrize("version", [1, 2])
def test_the_typescript_client_lists_and_calls_every_tool(live_server, calls, key, version):
    request = json.dumps({"url": f"{live_server.url}/mcp", "key": key, "calls": calls, "version": version})
    node = subprocess.run(
        [shutil.which("node"), TYPESCRIPT / "call.js"], input=request, capture_output=True, text=True, timeout=120
    )
    assert node.returncode == 0, node.stderr
    seen = json.loads(node.stdout)
    assert seen["tools"] == list(TOOLS)
    assert set(seen["results"]) == set(TOOLS)
    assert {name: result for name, result in seen["results"].items() if result.get("isError")} == {}


@pytest.mark.parametrize("rights", [{"scope": "read"}, {"spaces": ["team"]}, {}], ids=["read", "limited", "write"])
def test_a_key_may_do_the_same_through_mcp_as_through_rest(owner, team, calls, rights):
    client = agent(owner, **rights)
    for name, arguments in calls.items():
        tool, fields = TOOLS[name], dict(arguments)
        with transaction.atomic():
            rest = getattr(client, tool.method)("/" + URL_PART.sub(fields.pop("id", ""), tool.route), fields)
            transaction.set_rollback(True)
        result = call(client, name, **arguments)
        refusal = result["content"][0]["text"].partition(":")[0] if result["isError"] else None
        assert refusal == (rest.json()["code"] if rest.status_code >= 400 else None), name


def test_a_read_key_sees_only_the_tools_that_read(owner):
    tools = rpc(agent(owner, "read"), "tools/list").json()["result"]["tools"]
    assert "recall" in [tool["name"] for tool in tools]
    assert all(tool["annotations"]["readOnlyHint"] for tool in tools)


def test_a_list_sent_as_a_json_string_is_accepted(owner):
    note = call(agent(owner), "write_note", body='["text"]', tags='["a", "b"]', path=None)["structuredContent"]
    assert (note["body"], note["tags"]) == ('["text"]', ["a", "b"])


@pytest.mark.parametrize(
    ("tool", "arguments", "advice"),
    [
        ("write_note", {"body": "x" * 101}, "Send less"),
        ("write_note", {"body": "a\0b"}, "NUL"),
        ("search", {"query": "x", "colour": "red"}, "colour: Unknown field"),
        ("read_note", {"id": "the kettle note"}, "id: Must be an id"),
        ("read_note", {"id": "0" * 32}, "Get ids from search"),
    ],
)
def test_an_error_says_what_to_do_next(owner, settings, tool, arguments, advice):
    settings.DAYBOOK_MAX_TEXT_BYTES = 100
    result = call(agent(owner), tool, **arguments)
    assert result["isError"]
    assert advice in result["content"][0]["text"]


def test_the_endpoint_has_the_apis_guards(owner, settings):
    refused = rpc(Api("dbk_wrong"), "ping")
    assert (refused.status_code, "oauth-protected-resource/mcp" in refused["WWW-Authenticate"]) == (401, True)
    client = agent(owner)
    assert rpc(client, "ping", headers={"Origin": "https://elsewhere.example"}).status_code == 403
    assert client.get("http://testserver/mcp").status_code == 405
    settings.DAYBOOK_RATE_LIMIT = "1/hour"
    assert [rpc(client, "ping").status_code for _ in range(2)] == [200, 429]


def test_a_request_to_listen_ends_at_once(owner):
    version = "2026-07-28"
    meta = {"io.modelcontextprotocol/protocolVersion": version, "io.modelcontextprotocol/clientCapabilities": {}}
    headers = {"MCP-Protocol-Version": version, "Mcp-Method": "subscriptions/listen"}
    response = rpc(agent(owner), "subscriptions/listen", headers, notifications={"toolsListChanged": True}, _meta=meta)
    assert "Method not found" in response.text
