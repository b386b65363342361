from typing import Any

from rest_framework import serializers

from memory.api.base.fields import Input, PageQuery, Reply
from memory.api.base.operations import Operation
from memory.api.base.routes import route
from memory.core.fields import Moment
from memory.identity import keys
from memory.identity.models import AgentKey


class KeyInput(Input):
    name = serializers.CharField()
    scope = serializers.ChoiceField(AgentKey.Scope.values)
    spaces = serializers.ListField(required=False, allow_null=True, max_length=500, child=serializers.CharField())
    application = serializers.UUIDField(required=False, allow_null=True)
    expires_at = Moment(required=False, allow_null=True)


class KeyReply(Reply):
    id = serializers.UUIDField()
    name = serializers.CharField()
    scope = serializers.CharField()
    prefix = serializers.CharField()
    spaces = serializers.ListField(source="space_ids", allow_null=True, child=serializers.UUIDField())
    application = serializers.UUIDField(source="application_id", allow_null=True)
    created_at = serializers.DateTimeField()
    expires_at = serializers.DateTimeField(allow_null=True)
    last_used_at = serializers.DateTimeField(allow_null=True)


class NewKeyReply(KeyReply):
    key = serializers.CharField(
        allow_null=True, help_text="Shown once: null when an Idempotency-Key replays the reply."
    )

    def to_representation(self, instance: keys.NewKey) -> dict[str, Any]:
        return {**KeyReply(instance.key).data, "key": instance.secret}


urlpatterns = [
    route(
        "keys",
        get=Operation(keys.list_keys, "List agent keys", query=PageQuery, reply=KeyReply),
        post=Operation(
            keys.create_key, "Make an agent key", body=KeyInput, reply=NewKeyReply, status=201, secrets=("key",)
        ),
    ),
    route("keys/<uuid:key_id>", delete=Operation(keys.revoke_key, "Revoke a key")),
]
