from typing import Any

from django.http import StreamingHttpResponse
from rest_framework import serializers

from memory.api.base.fields import Input, PageQuery, Reply
from memory.api.base.operations import Operation
from memory.api.base.routes import route
from memory.api.identity.spaces import PolicyFields
from memory.erasure import services as erasure
from memory.identity.access import Actor, Delegate, Reference
from memory.identity.applications import services, users
from memory.transfer.exports import services as exports


class ApplicationSettings(PolicyFields):
    timezone = serializers.CharField(required=False)
    allow_anonymous = serializers.BooleanField(required=False, help_text='With no Daybook-User, act as "default".')
    idle_expiry_days = serializers.IntegerField(required=False, allow_null=True)


class ApplicationInput(Input, ApplicationSettings):
    name = serializers.CharField(required=False)
    spaces = serializers.ListField(required=False, max_length=500, child=serializers.CharField())
    inspectors = serializers.ListField(required=False, max_length=500, child=serializers.CharField())


class NewApplicationInput(ApplicationInput):
    name = serializers.CharField()


class ApplicationReply(ApplicationSettings):
    id = serializers.UUIDField()
    name = serializers.CharField()
    spaces: Any = serializers.PrimaryKeyRelatedField(many=True, read_only=True, pk_field=serializers.UUIDField())
    inspectors: Any = serializers.StringRelatedField(many=True)


class ManagedUserReply(Reply):
    id = serializers.UUIDField()
    external_id = serializers.CharField()
    timezone = serializers.CharField()
    personal_space = serializers.UUIDField(source="personal_space_id")
    created_at = serializers.DateTimeField()
    last_seen_at = serializers.DateTimeField(allow_null=True)


def download_user(actor: Actor | Delegate, *, application_id: Reference, external_id: str) -> StreamingHttpResponse:
    return exports.export_managed_user(actor, application_id=application_id, external_id=external_id).as_download()


urlpatterns = [
    route(
        "applications",
        get=Operation(services.list_applications, "List applications", query=PageQuery, reply=ApplicationReply),
        post=Operation(
            services.create_application,
            "Add an application",
            body=NewApplicationInput,
            reply=ApplicationReply,
            status=201,
        ),
    ),
    route(
        "applications/<uuid:application_id>",
        get=Operation(services.get_application, "Read an application", reply=ApplicationReply),
        patch=Operation(
            services.update_application, "Change an application", body=ApplicationInput, reply=ApplicationReply
        ),
        delete=Operation(erasure.erase_application, "Erase an application with its keys and users"),
    ),
    route(
        "applications/<uuid:application_id>/users",
        get=Operation(
            users.list_users,
            "List managed users",
            query=PageQuery,
            reply=ManagedUserReply,
            caller="user_or_application",
        ),
    ),
    route(
        "applications/<uuid:application_id>/users/<path:external_id>/export",
        get=Operation(
            download_user, "Export a managed user", produces=exports.MEDIA_TYPE, caller="user_or_application"
        ),
    ),
    route(
        "applications/<uuid:application_id>/users/<path:external_id>",
        get=Operation(users.get_user, "Look up a managed user", reply=ManagedUserReply, caller="user_or_application"),
        delete=Operation(erasure.erase_managed_user, "Erase a managed user", caller="user_or_application"),
    ),
]
