from rest_framework import serializers

from contexts.history import services
from memory.api.base.fields import Reply
from memory.api.base.operations import Operation
from memory.api.base.routes import route
from memory.api.conversations.serializers import ConversationAddress


class HistoryInput(ConversationAddress):
    max_tokens = serializers.IntegerField(default=services.DEFAULT_TOKENS, min_value=0, max_value=services.MOST_TOKENS)


class HistoryReply(Reply):
    text = serializers.CharField(allow_blank=True)
    tokens = serializers.IntegerField()
    rounds = serializers.IntegerField(help_text="How many rounds the text holds.")
    dropped = serializers.IntegerField(help_text="Rounds left out to fit the budget: the oldest, and `too_long`.")
    skipped = serializers.IntegerField(help_text="Older rounds whose summary isn't ready.")
    shortened = serializers.IntegerField(help_text="Recent rounds given as their summary, because they are long.")
    too_long = serializers.IntegerField(help_text="Rounds passed over, as even their summary is over the budget.")


urlpatterns = [
    route(
        "history",
        post=Operation(
            services.get_history,
            "A conversation for a prompt",
            body=HistoryInput,
            reply=HistoryReply,
            stores_reply=False,
        ),
    )
]
