from rest_framework import serializers

from contexts.recall import services
from memory.api.base.fields import Reply, Text
from memory.api.base.operations import Operation
from memory.api.base.routes import route
from memory.api.search import FiltersSerializer, LastMoment, SearchingReply
from reflection.api.profile import AgentDoubtReply


class RecallInput(FiltersSerializer):
    query = Text()
    max_tokens = serializers.IntegerField(default=services.DEFAULT_TOKENS, allow_null=True)
    as_of = LastMoment(
        required=False,
        allow_null=True,
        help_text="Gives what was believed then, and nothing said later. A date alone means the end of that day.",
    )


class RecallItemReply(Reply):
    id = serializers.UUIDField(help_text="The note's, message's, memory's, episode's or signal's own.")
    kind = serializers.CharField(help_text="note, message, memory, episode, signal or profile.")
    source_id = serializers.CharField(allow_null=True, help_text="The id that the caller gave the message.")
    via = serializers.CharField(
        help_text="hit, nearby (a turn beside a hit), link (a note one link from a hit) "
        "or known (the kind of question calls for it)."
    )
    space = serializers.UUIDField()
    at = serializers.DateTimeField()
    speaker = serializers.CharField(allow_null=True)
    conversation = serializers.CharField(allow_null=True)
    title = serializers.CharField(allow_null=True, help_text="A note's.")
    doubted_by = AgentDoubtReply(allow_null=True, help_text="Later words that may have changed it.")


class RecallReply(SearchingReply):
    text = serializers.CharField(help_text="For the prompt. Blank when nothing is relevant.")
    tokens = serializers.IntegerField()
    items = RecallItemReply(many=True, help_text="What the text holds, best first.")
    truncated = serializers.BooleanField(help_text="Something relevant didn't fit.")
    receipt = serializers.UUIDField(help_text="Cite it in the `receipts` of POST /rounds.")


RECALL = Operation(
    services.recall, "Recall evidence within a budget", body=RecallInput, reply=RecallReply, stores_reply=False
)

urlpatterns = [route("recall", post=RECALL)]
