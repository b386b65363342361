"""The `chat/sessions` routes have error codes of their own and answer under two prefixes."""

from typing import Any

from django.urls import register_converter
from django.urls.converters import StringConverter

from memory.api.base.errors import as_domain_error, error_response
from memory.api.base.fields import PageQuery
from memory.api.base.operations import Operation
from memory.api.base.routes import Endpoint, route
from memory.api.conversations.serializers import ClearedReply, ClearQuery, MessageReply, StreamReply
from memory.conversations import browsing
from memory.core.errors import DaybookError, Invalid
from memory.erasure import round_deletion


class AnyText(StringConverter):
    """A blank or malformed id must reach the service, to be told from a missing route."""

    regex = r"[\s\S]*"


register_converter(AnyText, "any")


class ChatEndpoint(Endpoint):
    def handle_exception(self, exc: Exception) -> Any:
        error = as_domain_error(exc)
        if isinstance(error, Invalid) and "session_id" in (error.details or {}):
            error.code = browsing.BAD_SESSION
        return error_response(DaybookError(error.message, code="MEMORY_ERROR") if error.status >= 500 else error)


urlpatterns = [
    route(
        "chat/sessions",
        ChatEndpoint,
        get=Operation(
            browsing.list_own_streams,
            "List your own streams",
            query=PageQuery,
            reply=StreamReply,
            sort_key_at=browsing.last_activity_at,
        ),
        delete=Operation(
            round_deletion.clear_own_streams, "Clear all your streams", query=ClearQuery, reply=ClearedReply
        ),
    ),
    route(
        "chat/sessions/<any:session_id>/memory",
        ChatEndpoint,
        get=Operation(browsing.list_session_messages, "Read a stream", query=PageQuery, reply=MessageReply),
        delete=Operation(
            round_deletion.clear_session, "Clear one of your streams", query=ClearQuery, reply=ClearedReply
        ),
    ),
]
