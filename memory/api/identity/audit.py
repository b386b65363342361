from rest_framework import serializers

from memory.api.base.fields import Reply, SpacePageQuery
from memory.api.base.operations import Operation
from memory.api.base.routes import route
from memory.identity import audit


class AuditQuery(SpacePageQuery):
    action = serializers.CharField(required=False)


class AuditEventReply(Reply):
    id = serializers.UUIDField()
    at = serializers.DateTimeField(source="created_at")
    user = serializers.UUIDField(source="user_id", allow_null=True)
    key = serializers.UUIDField(source="key_id", allow_null=True)
    action = serializers.CharField()
    target_type = serializers.CharField()
    target = serializers.UUIDField(source="target_id")
    space = serializers.UUIDField(source="space_id", allow_null=True)
    details = serializers.DictField()


urlpatterns = [
    route("audit", get=Operation(audit.list_events, "Read the audit log", query=AuditQuery, reply=AuditEventReply))
]
