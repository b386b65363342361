from rest_framework import serializers

from memory.api.base.fields import Input, Reply, SpacePageQuery, Text
from memory.api.base.operations import Operation
from memory.api.base.routes import route
from memory.api.conversations.serializers import ConversationAddress
from memory.api.identity.spaces import CustomFields
from memory.memories.models import Memory
from reflection.learning import services
from reflection.rules import services as rules


class EndedReply(Reply):
    rounds = serializers.IntegerField(help_text="How many are now being reflected on.")


class LearningRuleInput(Input, CustomFields):
    data_source = Text()
    space = serializers.CharField(required=False)
    purpose = Text(required=False, allow_blank=True, help_text="What is outside it isn't learned.")
    learn_kinds = serializers.ListField(
        child=serializers.ChoiceField(Memory.Kind.values),
        max_length=len(Memory.Kind),
        required=False,
        allow_null=True,
        help_text="Null learns every kind, and an empty list turns learning off.",
    )


class LearningRuleReply(CustomFields):
    id = serializers.UUIDField()
    space = serializers.UUIDField(source="space_id")
    data_source = serializers.CharField()
    purpose = serializers.CharField()
    learn_kinds = serializers.ListField(child=serializers.CharField(), allow_null=True)


urlpatterns = [
    route(
        "conversations/end",
        post=Operation(
            services.end_conversation,
            "End a conversation, so that it is reflected on now",
            body=ConversationAddress,
            reply=EndedReply,
            status=202,
        ),
    ),
    route(
        "learning-rules",
        get=Operation(rules.list_learning_rules, "List learning rules", SpacePageQuery, reply=LearningRuleReply),
        put=Operation(
            rules.set_learning_rule,
            "Say what to learn from a data source",
            body=LearningRuleInput,
            reply=LearningRuleReply,
        ),
    ),
    route(
        "learning-rules/<uuid:learningrule_id>",
        delete=Operation(rules.delete_learning_rule, "Delete a learning rule"),
    ),
]
