"""This module runs the SDK's stateless HTTP transport, which is ASGI, for the length of one Django request."""

from typing import Any

import anyio
import mcp_types as types
from asgiref.sync import async_to_sync, sync_to_async
from django.conf import settings
from django.http import HttpRequest, HttpResponse
from django.template.loader import render_to_string
from mcp.server.lowlevel import Server
from mcp.server.streamable_http_manager import StreamableHTTPSessionManager
from starlette.types import Message

from config.mcp import calls
from memory.identity.access import Actor


def answer(request: HttpRequest, actor: Actor) -> HttpResponse:
    manager = StreamableHTTPSessionManager(
        _server(actor), json_response=True, stateless=True, max_request_body_size=settings.DAYBOOK_MAX_REQUEST_BYTES
    )
    headers = [(name.lower().encode("latin-1"), value.encode("latin-1")) for name, value in request.headers.items()]
    scope = {"type": "http", "method": request.method, "path": request.path, "query_string": b"", "headers": headers}
    incoming: list[Message] = [{"type": "http.request", "body": request.body}]
    response = HttpResponse()

    async def receive() -> Message:
        while not incoming:  # The SDK asks again to hear of a disconnect, which WSGI never reports.
            await anyio.sleep_forever()
        return incoming.pop()

    async def send(message: Message) -> None:
        response.status_code = message.get("status", response.status_code)
        for name, value in message.get("headers", ()):
            response[name.decode("latin-1")] = value.decode("latin-1")
        response.write(message.get("body", b""))

    async def exchange() -> None:
        async with manager.run():
            await manager.handle_request(scope, receive, send)

    async_to_sync(exchange)()
    return response


def _server(actor: Actor) -> Server[Any]:
    # `sync_to_async` goes back to the request's own thread, and so to its database connection.
    async def list_tools(context: object, params: object) -> types.ListToolsResult:
        return types.ListToolsResult(tools=await sync_to_async(calls.list_tools)(actor))

    async def call_tool(context: object, params: types.CallToolRequestParams) -> types.CallToolResult:
        return await sync_to_async(calls.call_tool)(actor, params.name, params.arguments or {})

    return Server(
        "daybook",
        title="Daybook",
        version=str(settings.SPECTACULAR_SETTINGS["VERSION"]),
        instructions=render_to_string("config/mcp/instructions.txt"),
        on_list_tools=list_tools,
        on_call_tool=call_tool,
        get_tool_input_schema=calls.input_schema,
    )
