from rest_framework import serializers

from memory.ai.llm import services
from memory.api.base.fields import PageQuery, Reply
from memory.api.base.operations import Operation
from memory.api.base.routes import route


class ModelStateReply(Reply):
    model = serializers.CharField(allow_null=True, help_text="Null: the built-in methods are used.")
    daily_cap = serializers.IntegerField(help_text="Requests that a tenant may send in a day (UTC), retries included.")
    requests_today = serializers.IntegerField()


class ModelUsageQuery(PageQuery):
    since = serializers.DateField(required=False)


class ModelUsageReply(Reply):
    tenant = serializers.CharField(source="tenant.slug")
    day = serializers.DateField()
    purpose = serializers.CharField()
    model = serializers.CharField()
    requests = serializers.IntegerField()
    failures = serializers.IntegerField()
    input_tokens = serializers.IntegerField()
    output_tokens = serializers.IntegerField()
    last_error = serializers.CharField(allow_blank=True)


class ModelTrialReply(Reply):
    ok = serializers.BooleanField()
    milliseconds = serializers.IntegerField()
    error = serializers.CharField(allow_null=True)


urlpatterns = [
    route("llm", get=Operation(services.get_state, "The language model and its daily cap", reply=ModelStateReply)),
    route(
        "llm/usage",
        get=Operation(services.list_usage, "Language model usage", query=ModelUsageQuery, reply=ModelUsageReply),
    ),
    route(
        "llm/test",
        post=Operation(services.try_connection, "Test the connection", reply=ModelTrialReply, stores_reply=False),
    ),
]
