"""A tool's operation and JSON Schemas are read from its REST route, so that the two can't drift apart."""

from dataclasses import dataclass
from functools import cache
from typing import Any

from django.urls import URLPattern, include, path
from drf_spectacular.generators import SchemaGenerator

from config import api_urls
from config.mcp.tools import Tool
from memory.api.base.operations import Operation


@dataclass(frozen=True)
class Binding:
    operation: Operation
    id_argument: str  # What the service calls the tool's `id`, for a route that has one.
    input_schema: dict[str, Any]
    output_schema: dict[str, Any]


@cache
def bind(tool: Tool) -> Binding:
    routes = {str(route.pattern): route for route in api_urls.urlpatterns}
    route = routes[tool.route]
    operation: Operation = route.callback.cls.operations[tool.method]  # type: ignore[attr-defined]
    described = _describe(route, tool.method)
    body = described.get("requestBody", {}).get("content", {}).get("application/json", {}).get("schema", {})
    properties, required = dict(body.get("properties", {})), list(body.get("required", []))
    for parameter in described.get("parameters", []):
        if parameter["in"] != "header":
            name = "id" if parameter["in"] == "path" else parameter["name"]
            properties[name] = parameter["schema"] | (
                {"description": text} if (text := parameter.get("description")) else {}
            )
            required += [name] if parameter.get("required") else []
    output: dict[str, Any] = {"type": "object"}
    if operation.reply:
        output = described["responses"][str(operation.status)]["content"]["application/json"]["schema"]
    if operation.is_list:
        # A tool has no address to follow, so one argument says where a page starts.
        del properties["cursor"]
        properties["offset"] = {"type": ["integer", "string"], "description": "Rows to pass over, or a page's `next`."}
        output["properties"]["next"] = {"type": ["string", "null"], "description": "The `offset` of the next page."}
    inputs = {"type": "object", "properties": properties, "required": required, "additionalProperties": False}
    return Binding(operation, next(iter(route.pattern.converters), ""), inputs, output)


def _describe(route: URLPattern, method: str) -> dict[str, Any]:
    document = SchemaGenerator(patterns=[path("api/v1/", include([route]))]).get_schema(public=True)  # type: ignore[no-untyped-call]
    (methods,) = document["paths"].values()
    described: dict[str, Any] = _inlined(methods[method], document["components"]["schemas"])
    return described


def _inlined(schema: Any, components: dict[str, Any]) -> Any:
    """Many clients don't follow `$ref`."""
    if isinstance(schema, list):
        return [_inlined(item, components) for item in schema]
    if not isinstance(schema, dict):
        return schema
    if "$ref" in schema:
        return _inlined(components[schema["$ref"].rpartition("/")[2]], components)
    return {name: _inlined(value, components) for name, value in schema.items() if not name.startswith("x-")}
