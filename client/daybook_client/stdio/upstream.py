"""Calls the server's /mcp, which is stateless and answers each request with one JSON body."""

import hashlib
from contextlib import suppress
from pathlib import Path
from typing import Any

from mcp.shared.exceptions import MCPError
from platformdirs import user_cache_path

from daybook_client import files, servers
from daybook_client.calls import Call
from daybook_client.clients import AsyncDaybook
from daybook_client.errors import DaybookError
from daybook_client.servers import Server

REVISION = "2025-11-25"
HEADERS = {"Accept": "application/json, text/event-stream", "MCP-Protocol-Version": REVISION}
HANDSHAKE = {"protocolVersion": REVISION, "capabilities": {}, "clientInfo": {"name": "daybook mcp", "version": "1"}}
# Short, since a host gives up on a server that takes ten seconds to start.
STARTUP_SECONDS = 4
FIRST_TOOLS = Path(__file__).with_name("first_tools.json")


async def ask(server: Server, method: str, params: dict[str, Any], *, timeout: float) -> dict[str, Any]:
    request = {"jsonrpc": "2.0", "id": 1, "method": method, "params": params}
    # /mcp has no idempotency keys, so nothing is sent twice.
    async with AsyncDaybook(server.url, server.key, timeout=timeout, retries=0) as daybook:
        reply = await daybook.send(Call[Any]("POST", "/mcp", request, root="", headers=HEADERS))
    if error := reply.get("error"):
        raise MCPError(error["code"], error["message"])
    return dict(reply["result"])


async def instructions(directory: Path) -> str:
    return str(await _latest(directory, "instructions", "initialize", HANDSHAKE))


async def tools(directory: Path) -> list[dict[str, Any]]:
    return list(await _latest(directory, "tools", "tools/list", {}))


async def _latest(directory: Path, name: str, method: str, params: dict[str, Any]) -> Any:
    """With the server down, what it said last time. Most hosts ask only once, so they must be given something."""
    known = dict(files.read(FIRST_TOOLS))
    with suppress(DaybookError, MCPError):
        server = servers.choose(directory=directory)
        identity = hashlib.sha256(f"{server.url} {server.key}".encode()).hexdigest()[:32]
        cache = user_cache_path(files.APP_NAME) / f"mcp-{identity}.json"
        with suppress(DaybookError):
            known |= files.read(cache)
        known[name] = (await ask(server, method, params, timeout=STARTUP_SECONDS))[name]
        files.write(cache, files.render(cache, known))
    return known[name]
