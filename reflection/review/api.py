from rest_framework import serializers

from memory.rest.fields import Input, Reply
from memory.rest.operations import Operation
from memory.rest.routes import route
from reflection.review import services


class ReviewInput(Input):
    accept = serializers.ListField(child=serializers.UUIDField(), required=False, max_length=services.MOST_AT_ONCE)
    reject = serializers.ListField(child=serializers.UUIDField(), required=False, max_length=services.MOST_AT_ONCE)


class ReviewedReply(Reply):
    accepted = serializers.IntegerField()
    rejected = serializers.IntegerField()


urlpatterns = [
    route(
        "memories/review",
        post=Operation(services.review_memories, "Accept and reject in bulk", body=ReviewInput, reply=ReviewedReply),
    ),
]
