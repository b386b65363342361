from rest_framework import serializers

from contexts.api.recall import RecallInput
from contexts.turns import services
from memory.api.base.fields import Reply, Text
from memory.api.base.operations import Operation
from memory.api.base.routes import route
from memory.api.search import SearchingReply
from reflection.api.profile import AgentDoubtReply


class ContextInput(RecallInput):
    conversation = Text(
        required=False, allow_null=True, allow_blank=True, help_text="With `data_source`, it names the history."
    )
    timeout_ms = serializers.IntegerField(required=False, allow_null=True, help_text="Left out: wait for every part.")


class ContextItemReply(Reply):
    id = serializers.UUIDField()
    kind = serializers.CharField(help_text="signal, profile, round, note, message, memory or episode.")
    source_id = serializers.CharField(allow_null=True, help_text="The id that the caller gave the message.")
    via = serializers.CharField(help_text="signals, profile, history, or as in recall.")
    doubted_by = AgentDoubtReply(allow_null=True, help_text="Later words that may have changed it.")


class ContextLeftOutReply(Reply):
    signals = serializers.IntegerField()
    profile = serializers.IntegerField(help_text="Lines.")
    rounds = serializers.IntegerField()


class ContextReply(SearchingReply):
    text = serializers.CharField(help_text="For the prompt.")
    tokens = serializers.IntegerField()
    items = ContextItemReply(many=True)
    missing = serializers.ListField(
        child=serializers.CharField(), help_text="Of signals, profile, history and recall, those that came too late."
    )
    truncated = serializers.BooleanField(help_text="Something was left out of a part, recall included.")
    left_out = ContextLeftOutReply(help_text="How many of each the text lacks, for the budget or for a cap.")
    receipt = serializers.UUIDField(help_text="Cite it in the `receipts` of POST /rounds.")


GET_CONTEXT = Operation(
    services.get_context, "Load the context for one turn", body=ContextInput, reply=ContextReply, stores_reply=False
)

urlpatterns = [route("context", post=GET_CONTEXT)]
