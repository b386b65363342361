"""Describes operations in OpenAPI."""

import re
from collections.abc import Callable
from functools import cache
from typing import Any

from drf_spectacular.openapi import AutoSchema
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import OpenApiParameter, OpenApiResponse, extend_schema, inline_serializer
from rest_framework import serializers

from memory.api.base.fields import Reply
from memory.api.base.operations import Operation


class Error(Reply):
    code = serializers.CharField()
    message = serializers.CharField()
    details = serializers.DictField(required=False)


DELEGATE_HEADERS = [
    OpenApiParameter("Daybook-User", location="header", description="With a delegate key: the user to act for."),
    OpenApiParameter("Daybook-Timezone", location="header", description="With a delegate key: that user's time zone."),
]
IDEMPOTENCY_HEADER = OpenApiParameter(
    "Idempotency-Key", location="header", description="A request repeated with the same key is applied once."
)


def describe(pattern: str, method: str, operation: Operation) -> Callable[[Any], Any]:
    parameters: list[Any] = [operation.query] if operation.query._declared_fields else []
    if operation.caller == "user":
        parameters += DELEGATE_HEADERS
        if method == "post" and operation.stores_reply:
            parameters.append(IDEMPOTENCY_HEADER)
    media_type = "multipart/form-data" if operation.multipart else "application/json"
    security: Any = [{}] if operation.caller == "anyone" else [{"bearer": []}]
    words = re.findall(r"\w+", re.sub(r"<\w+:", "by_", pattern))
    return extend_schema(
        operation_id="_".join([method, *words]),
        summary=operation.summary,
        description="",
        tags=[pattern.partition("/")[0]],
        auth=security,
        parameters=parameters,
        request={media_type: operation.body} if operation.body else None,
        responses={
            **_success(operation),
            "4XX": OpenApiResponse(Error, "Refused"),
            "5XX": OpenApiResponse(Error, "Failed"),
        },
    )


def _success(operation: Operation) -> dict[Any, Any]:
    if operation.produces:
        return {(operation.status, operation.produces): OpenApiTypes.BINARY}
    if operation.reply is None:
        return {204: None}
    return {operation.status: _page_of(operation.reply) if operation.is_list else operation.reply}


@cache
def _page_of(reply: type[serializers.Serializer[Any]]) -> type[Any]:
    fields: dict[str, Any] = {"results": reply(many=True), "next": serializers.URLField(allow_null=True)}
    return type(inline_serializer(f"{reply.__name__.removesuffix('Reply')}Page", fields))


class OperationSchema(AutoSchema):
    def _is_list_view(self, serializer: Any = None) -> bool:
        """Operations state their replies in full, so nothing is to be guessed from the shape of a path."""
        return False

    def _get_request_for_media_type(self, serializer: Any, direction: str = "request") -> Any:
        """A PATCH is checked like any other body: its serializer says which fields are optional."""
        method, self.method = self.method, "POST"
        try:
            return super()._get_request_for_media_type(serializer, direction)  # type: ignore[no-untyped-call]
        finally:
            self.method = method


def only_version_one(endpoints: list[tuple[str, ...]]) -> list[tuple[str, ...]]:
    """Routes that also answer under another prefix are described once."""
    return [endpoint for endpoint in endpoints if endpoint[0].startswith("/api/v1/")]
