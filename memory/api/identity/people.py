from rest_framework import serializers

from memory.api.base.fields import Input, PageQuery, Reply, Text
from memory.api.base.operations import Operation
from memory.api.base.routes import route
from memory.identity.people import login, services


class LoginInput(Input):
    username = serializers.CharField(max_length=150)
    password = Text(max_length=1024)


class RefreshInput(Input):
    refresh = serializers.CharField()


class TokensReply(Reply):
    access = serializers.CharField()
    refresh = serializers.CharField()


class MeInput(Input):
    timezone = serializers.CharField(required=False)
    email = serializers.CharField(required=False, allow_blank=True)


class PasswordInput(Input):
    current_password = Text()
    new_password = Text()


class NewUserInput(MeInput):
    username = serializers.CharField()
    password = Text()
    is_tenant_admin = serializers.BooleanField(required=False)


class UserInput(MeInput):
    password = Text(required=False)
    is_tenant_admin = serializers.BooleanField(required=False)
    is_active = serializers.BooleanField(required=False)


class UserReply(Reply):
    id = serializers.UUIDField()
    username = serializers.CharField(source="name", help_text="For a managed user, the application's id for them.")
    tenant = serializers.CharField(source="tenant.slug")
    timezone = serializers.CharField()
    personal_space = serializers.UUIDField(source="personal_space_id")
    email = serializers.CharField()
    is_tenant_admin = serializers.BooleanField()
    is_active = serializers.BooleanField()


class TenantInput(Input):
    name = serializers.CharField()


class NewTenantInput(TenantInput):
    slug = serializers.CharField()
    admin_username = serializers.CharField()
    admin_password = Text()


class TenantReply(Reply):
    id = serializers.UUIDField()
    slug = serializers.CharField()
    name = serializers.CharField()


urlpatterns = [
    route("auth/token", post=Operation(login.log_in, "Log in", body=LoginInput, reply=TokensReply, caller="anyone")),
    route(
        "auth/token/refresh",
        post=Operation(login.refresh_tokens, "Renew tokens", body=RefreshInput, reply=TokensReply, caller="anyone"),
    ),
    route(
        "me",
        get=Operation(services.get_me, "Who the caller is", reply=UserReply),
        patch=Operation(services.update_me, "Change one's own details", body=MeInput, reply=UserReply),
    ),
    route("me/password", post=Operation(services.change_password, "Change one's own password", body=PasswordInput)),
    route(
        "users",
        get=Operation(services.list_users, "List the tenant's people", query=PageQuery, reply=UserReply),
        post=Operation(services.create_user, "Add a person", body=NewUserInput, reply=UserReply, status=201),
    ),
    route(
        "users/<uuid:user_id>",
        get=Operation(services.get_user, "Read a person", reply=UserReply),
        patch=Operation(services.update_user, "Change or deactivate a person", body=UserInput, reply=UserReply),
    ),
    route(
        "tenants",
        get=Operation(services.list_tenants, "List tenants", query=PageQuery, reply=TenantReply),
        post=Operation(
            services.create_tenant,
            "Add a tenant with its first admin",
            body=NewTenantInput,
            reply=TenantReply,
            status=201,
        ),
    ),
    route(
        "tenants/<uuid:tenant_id>",
        patch=Operation(services.rename_tenant, "Rename a tenant", body=TenantInput, reply=TenantReply),
    ),
]
