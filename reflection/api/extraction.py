from datetime import datetime

from rest_framework import serializers

from memory.api.base.fields import Input, Reply
from memory.api.base.operations import Operation
from memory.api.base.routes import route
from memory.api.conversations.serializers import MessagesField
from memory.core.fields import Moment
from reflection.extraction.candidates import BUILT_IN, CONFIDENT, LANGUAGE_MODEL
from reflection.extraction.services import preview_reflection
from reflection.reader.labels import MEMORY_KINDS, SIGNAL_KINDS


class MomentAsSent(Moment):
    """Left without a zone when it has none, since the request may name one."""

    def enforce_timezone(self, value: datetime) -> datetime:
        return value


class ReflectionPreviewInput(Input):
    messages = MessagesField()
    at = MomentAsSent(required=False, allow_null=True, help_text="When they were said. Left out: now.")
    timezone = serializers.CharField(required=False, allow_null=True, help_text="Left out: the user's.")


class CandidateReply(Reply):
    text = serializers.CharField()
    quote = serializers.CharField()
    confidence = serializers.FloatField(help_text=f"A memory below {CONFIDENT} would wait for review.")


class MemoryCandidateReply(CandidateReply):
    kind = serializers.ChoiceField(MEMORY_KINDS)
    severity = serializers.CharField(allow_blank=True, help_text="Of a lesson: high or normal.")


class SignalCandidateReply(CandidateReply):
    kind = serializers.ChoiceField(SIGNAL_KINDS)
    due = serializers.DateField(allow_null=True)


class NamedDayReply(Reply):
    text = serializers.CharField()
    date = serializers.DateField()


class ReflectionPreviewReply(Reply):
    method = serializers.ChoiceField((BUILT_IN, LANGUAGE_MODEL))
    memories = MemoryCandidateReply(many=True)
    signals = SignalCandidateReply(many=True)
    dates = NamedDayReply(many=True, help_text="Every day that a user's message names, past ones too.")


urlpatterns = [
    route(
        "reflections/preview",
        post=Operation(
            preview_reflection,
            "See what would be learned from messages",
            body=ReflectionPreviewInput,
            reply=ReflectionPreviewReply,
            stores_reply=False,
        ),
    ),
]
