from typing import Any

from drf_spectacular.utils import extend_schema_field
from rest_framework import serializers

from memory.api.base.fields import Input, PageQuery, Reply, SpacePageQuery, Text
from memory.conversations.messages import ROLES
from memory.conversations.models import Round
from memory.core.fields import MetadataField, Moment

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
    """The service checks each message, with `memory.conversations.messages.normalise`."""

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


class RoundsQuery(PageQuery, ConversationAddress):
    newest_first = serializers.BooleanField(default=False)


class OutcomeInput(Input):
    outcome = serializers.ChoiceField(Round.Outcome.values)


class RoundNoteInput(Input):
    space = serializers.CharField(required=False)
    path = Text(required=False)
    title = serializers.CharField(required=False, help_text="Left out: the start of the question.")
    tags = serializers.ListField(child=serializers.CharField(), required=False)


class ClearQuery(Input):
    learned = serializers.BooleanField(
        default=False, help_text="Also erase what these rounds taught. A write key trashes it."
    )


class ClearedReply(Reply):
    deleted = serializers.IntegerField(help_text="Messages.")
    erased = serializers.IntegerField(help_text="Memories and whatever else was learned from them.")
    trashed = serializers.IntegerField(help_text="The same, where a write key moved them to the trash instead.")


class ToolCallReply(Reply):
    id = serializers.CharField(allow_blank=True)
    name = serializers.CharField()
    arguments = serializers.CharField(allow_blank=True)


class RoundMessageReply(Reply):
    id = serializers.UUIDField()
    source_id = serializers.CharField(allow_blank=True, help_text="The id that the caller gave it.")
    at = serializers.DateTimeField()
    role = serializers.CharField()
    speaker = serializers.CharField(allow_blank=True)
    content = serializers.CharField(allow_blank=True)
    tool_calls = ToolCallReply(many=True)
    tool_call_id = serializers.CharField(allow_blank=True)
    metadata = MetadataField()


class MessageReply(RoundMessageReply):
    """`outcome`, `summary` and `entities` are those of the message's round."""

    thread_id = serializers.UUIDField()
    conversation = serializers.CharField(source="thread.conversation", allow_blank=True)
    round_id = serializers.UUIDField()
    index = serializers.IntegerField(source="round.index")
    outcome = serializers.CharField(source="round.outcome")
    summary = serializers.CharField(source="round.summary", allow_blank=True)
    entities = serializers.ListField(source="round.entities", child=serializers.CharField())


class RoundReply(Reply):
    id = serializers.UUIDField()
    space = serializers.UUIDField(source="space_id")
    session_id = serializers.CharField(source="thread.stream.session_id")
    data_source = serializers.CharField(source="thread.stream.data_source")
    thread_id = serializers.UUIDField()
    conversation = serializers.CharField(source="thread.conversation", allow_blank=True)
    index = serializers.IntegerField()
    at = serializers.DateTimeField()
    expires_at = serializers.DateTimeField(allow_null=True)
    project = serializers.UUIDField(source="project_id", allow_null=True)
    outcome = serializers.CharField()
    metadata = MetadataField()
    receipts = serializers.ListField(source="receipt_ids", child=serializers.UUIDField())
    entities = serializers.ListField(child=serializers.CharField())
    summary = serializers.CharField(allow_blank=True)
    summary_method = serializers.CharField(allow_blank=True, help_text="builtin or llm; blank with no summary.")
    reflection = serializers.CharField(help_text="Whether it has been learned from: done, waiting or failing.")
    messages = RoundMessageReply(many=True)


class StreamReply(Reply):
    id = serializers.UUIDField()
    space = serializers.UUIDField(source="space_id")
    session_id = serializers.CharField()
    data_source = serializers.CharField()
    imported = serializers.BooleanField()
    message_count = serializers.IntegerField()
    last_activity = serializers.DateTimeField()


class ThreadsQuery(SpacePageQuery):
    stream = serializers.UUIDField(required=False)


class ThreadReply(Reply):
    id = serializers.UUIDField()
    space = serializers.UUIDField(source="space_id")
    stream = serializers.UUIDField(source="stream_id")
    data_source = serializers.CharField(source="stream.data_source")
    imported = serializers.BooleanField(source="stream.imported")
    conversation = serializers.CharField(allow_blank=True)
    title = serializers.CharField(allow_blank=True)
    message_count = serializers.IntegerField()
    last_activity = serializers.DateTimeField()
