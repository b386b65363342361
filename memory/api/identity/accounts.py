from rest_framework import serializers

from memory.api.base.fields import Input, PageQuery, Reply
from memory.api.base.operations import Operation
from memory.api.base.routes import route
from memory.api.identity.people import UserReply
from memory.identity.accounts import invitations, offboarding, resets


class InvitationInput(Input):
    invitee = serializers.CharField(help_text="Who it is for.")
    is_tenant_admin = serializers.BooleanField(required=False)


class InvitationReply(Reply):
    id = serializers.UUIDField()
    invitee = serializers.CharField()
    is_tenant_admin = serializers.BooleanField()
    expires_at = serializers.DateTimeField()


class SecretLinkReply(Reply):
    path = serializers.CharField(allow_null=True, help_text="On this server. Shown once.")


class NewInvitationReply(SecretLinkReply):
    id = serializers.UUIDField()


class OffboardingInput(Input):
    successor = serializers.CharField(required=False, help_text="Who gets the spaces that they own alone.")
    erase_after_days = serializers.IntegerField(required=False, allow_null=True)


urlpatterns = [
    route(
        "invitations",
        get=Operation(invitations.list_invitations, "List open invitations", query=PageQuery, reply=InvitationReply),
        post=Operation(
            invitations.invite,
            "Invite a person",
            body=InvitationInput,
            reply=NewInvitationReply,
            status=201,
            secrets=("path",),
        ),
    ),
    route("invitations/<uuid:invitation_id>", delete=Operation(invitations.withdraw, "Withdraw an invitation")),
    route(
        "users/<uuid:user_id>/reset-link",
        post=Operation(
            resets.make_link, "Make a password reset link", reply=SecretLinkReply, status=201, secrets=("path",)
        ),
    ),
    route(
        "users/<uuid:user_id>/offboard",
        post=Operation(offboarding.offboard, "End a person's access", body=OffboardingInput, reply=UserReply),
    ),
]
