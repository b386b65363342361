import asyncio
from pathlib import Path
from typing import Any

import mcp_types as types
from mcp.server.lowlevel import Server
from mcp.server.stdio import stdio_server

from daybook_client import repository, servers
from daybook_client.errors import DaybookError
from daybook_client.stdio import projects, upstream

CALL_SECONDS = 600  # An evidence run may take minutes.
ADVICE = "This doesn't mean that nothing is stored. Tell the user that memory is unavailable, and why."


def serve(directory: Path, *, recording: bool) -> None:
    async def talk() -> None:
        server = await build(directory, recording=recording)
        async with stdio_server() as (incoming, outgoing):
            await server.run(incoming, outgoing, server.create_initialization_options())

    asyncio.run(talk())


async def build(directory: Path, *, recording: bool) -> Server[Any]:
    """Settings are read for each request, so that a new key or project needs no restart."""

    def is_offered(tool: str, tied: repository.Repository) -> bool:
        return tool != "record_round" or (recording and tied.record)

    async def list_tools(context: object, params: object) -> types.ListToolsResult:
        try:
            tied = repository.find(directory)
        except DaybookError:  # Each call will say what is wrong with the file.
            tied = repository.Repository()
        offered = [tool for tool in await upstream.tools(directory) if is_offered(tool["name"], tied)]
        return types.ListToolsResult(
            tools=[types.Tool.model_validate(projects.explain(tool, tied.project)) for tool in offered]
        )

    async def call_tool(context: object, params: types.CallToolRequestParams) -> types.CallToolResult:
        try:
            server, tied = servers.choose(directory=directory), repository.find(directory)
            if not is_offered(params.name, tied):
                return _failure("You don't record rounds here. Carry on without it.")
            arguments = projects.fill(params.name, params.arguments or {}, servers.project_on(server, tied))
            call = {"name": params.name, "arguments": arguments}
            result = await upstream.ask(server, "tools/call", call, timeout=CALL_SECONDS)
        except DaybookError as error:
            return _failure(f"{error} {ADVICE}")
        return types.CallToolResult.model_validate(result)

    instructions = await upstream.instructions(directory)
    return Server(
        "daybook", title="Daybook", instructions=instructions, on_list_tools=list_tools, on_call_tool=call_tool
    )


def _failure(text: str) -> types.CallToolResult:
    return types.CallToolResult(content=[types.TextContent(text=text)], is_error=True)
