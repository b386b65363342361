from rest_framework import serializers

from memory.api.base.fields import Input, Reply
from memory.api.base.operations import Operation
from memory.api.base.routes import route
from reflection import review


class ReviewInput(Input):
    accept = serializers.ListField(child=serializers.UUIDField(), required=False, max_length=review.MOST_AT_ONCE)
    reject = serializers.ListField(child=serializers.UUIDField(), required=False, max_length=review.MOST_AT_ONCE)


class ReviewedReply(Reply):
    accepted = serializers.IntegerField()
    rejected = serializers.IntegerField()


urlpatterns = [
    route(
        "memories/review",
        post=Operation(review.review_memories, "Accept and reject in bulk", body=ReviewInput, reply=ReviewedReply),
    ),
]
