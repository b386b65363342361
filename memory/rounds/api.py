from typing import Any

from drf_spectacular.utils import extend_schema_field
from rest_framework import serializers

from memory.rest.fields import Input, MetadataField, Moment, Reply, Text
from memory.rest.operations import Operation
from memory.rest.routes import route
from memory.rounds import recording
from memory.rounds.messages import ROLES
from memory.rounds.models import Round

_MESSAGE_SCHEMA = {
    "type": "object",
    "description": "A message as the OpenAI or Anthropic SDK produces it, or an item of OpenAI's Responses API.",
    "properties": {
        "role": {"type": "string", "enum": list(ROLES)},
        "content": {"description": "Text, a list of parts, or null."},
        "speaker": {"type": "string"},
        "id": {"type": "string", "description": "The same id with the same content is stored once."},
        "metadata": {"type": "object", "additionalProperties": {}},
        "tool_calls": {"type": "array", "items": {"type": "object", "additionalProperties": {}}},
        "tool_call_id": {"type": "string"},
    },
    "additionalProperties": {},
}


@extend_schema_field({"type": "array", "items": _MESSAGE_SCHEMA, "minItems": 1})
class MessagesField(serializers.Field[list[Any], Any, list[Any], Any]):
    """The service checks each message, with `memory.rounds.messages.normalise`."""

    def to_internal_value(self, data: Any) -> list[Any]:
        if not isinstance(data, list):
            raise serializers.ValidationError("Must be a list of messages.")
        return data


class ConversationAddress(Input):
    data_source = Text(required=False, allow_blank=True, allow_null=True, help_text="Left out: unknown.")
    conversation = Text(required=False, allow_blank=True, allow_null=True, help_text="Left out: the main one.")


class NewRoundInput(ConversationAddress):
    messages = MessagesField()
    project = serializers.CharField(required=False, allow_null=True, help_text="An id, or space-slug/path.")
    at = Moment(required=False, allow_null=True)
    metadata = MetadataField(required=False, allow_null=True)
    receipts = serializers.ListField(child=serializers.UUIDField(), required=False, allow_null=True)
    outcome = serializers.ChoiceField(Round.Outcome.values, required=False, help_text="An error is not stored.")


class RecordedReply(Reply):
    id = serializers.UUIDField(allow_null=True)
    session_id = serializers.CharField()
    index = serializers.IntegerField(allow_null=True)
    stored = serializers.BooleanField(help_text="False for an error, and when every message was a repeat.")
    expires_at = serializers.DateTimeField(allow_null=True)


urlpatterns = [
    route(
        "rounds",
        post=Operation(recording.record_round, "Record a round", body=NewRoundInput, reply=RecordedReply, status=201),
    ),
]
