import json
from contextlib import suppress
from typing import Any

import mcp_types as types
from mcp.shared.exceptions import MCPError
from rest_framework.renderers import JSONRenderer

from config.mcp.schemas import Binding, bind
from config.mcp.tools import TOOLS
from memory.api.base.bodies import parse_json
from memory.api.base.errors import as_domain_error
from memory.core.errors import DaybookError, Invalid
from memory.identity.access import Actor, as_uuid

ADVICE = {
    400: "Correct that argument, and call again.",
    403: "Don't retry. Tell the user, who can give this connection more rights.",
    404: "It doesn't exist or isn't shared with you. Get ids from search, list_projects or start_session.",
    409: "Nothing was changed. Read the current state, then decide again.",
    413: "Send less at a time.",
    503: "This doesn't mean that nothing is stored. Try again shortly, or tell the user that memory is unavailable.",
}
DEGRADED = "Search is degraded, so what is stored in other words may be missing. Try other keywords, or again shortly."


def list_tools(actor: Actor) -> list[types.Tool]:
    return [
        types.Tool(
            name=tool.name,
            title=bind(tool).operation.summary,
            description=tool.description,
            input_schema=bind(tool).input_schema,
            output_schema=bind(tool).output_schema,
            annotations=types.ToolAnnotations(
                read_only_hint=tool.effect == "reads", destructive_hint=tool.effect == "replaces", open_world_hint=False
            ),
        )
        for tool in TOOLS.values()
        if actor.may_write or tool.effect == "reads"
    ]


def input_schema(name: str) -> dict[str, Any] | None:
    return bind(TOOLS[name]).input_schema if name in TOOLS else None


def call_tool(actor: Actor, name: str, arguments: dict[str, Any]) -> types.CallToolResult:
    if name not in TOOLS:
        raise MCPError(types.INVALID_PARAMS, f"There is no such tool. The tools are: {', '.join(TOOLS)}.")
    try:
        reply = JSONRenderer().render(_run(actor, bind(TOOLS[name]), arguments) or {}).decode()
    except Exception as error:
        return types.CallToolResult(content=[types.TextContent(text=_explain(as_domain_error(error)))], is_error=True)
    data = json.loads(reply)
    texts = [reply, DEGRADED] if data.get("degraded") else [reply]
    return types.CallToolResult(content=[types.TextContent(text=text) for text in texts], structured_content=data)


def _run(actor: Actor, binding: Binding, arguments: dict[str, Any]) -> Any:
    properties = binding.input_schema["properties"]
    # Models send null for what they mean to leave out.
    given = {name: _unquoted(value, properties.get(name, {})) for name, value in arguments.items() if value is not None}
    given = parse_json(json.dumps(given).encode())
    ids = {}
    if binding.id_argument:
        if not (row_id := as_uuid(str(given.pop("id", "")))):
            raise Invalid("id", "Must be an id that Daybook gave you.")
        ids[binding.id_argument] = row_id
    operation = binding.operation
    if operation.is_list and isinstance(start := given.get("offset"), str) and not start.isdecimal():
        given["cursor"] = given.pop("offset")
    checked = operation.arguments(actor, query={} if operation.body else given, body=given if operation.body else {})
    return operation.call(actor, checked | ids)


def _unquoted(value: Any, schema: dict[str, Any]) -> Any:
    """Some clients send a list or an object as a JSON string."""
    kinds = schema.get("type", ())
    if isinstance(value, str) and ("array" in kinds or "object" in kinds):
        with suppress(ValueError, RecursionError):
            return json.loads(value)
    return value


def _explain(error: DaybookError) -> str:
    details = f" {json.dumps(error.details, default=str)}" if error.details and not isinstance(error, Invalid) else ""
    return f"{error.code}: {error.message}{details} {ADVICE.get(error.status, 'Tell the user that this failed.')}"
