from typing import Any

from rest_framework import serializers

from memory.api.base.fields import Input, PageQuery, Reply, SpacePageQuery, Text
from memory.api.base.operations import Operation
from memory.api.base.routes import route
from memory.erasure import services as erasure
from memory.identity.applications import listings
from memory.identity.models import Role, Space
from memory.identity.spaces import members, projects, services


class DefinitionFields(Input):
    name = serializers.CharField(help_text="Up to 64 characters, with no slash.")
    description = serializers.CharField(required=False, allow_blank=True, help_text="Up to 200 characters.")
    examples = serializers.ListField(
        required=False, child=serializers.CharField(), help_text="Up to 5, of up to 100 characters each."
    )


class CustomFields(Reply):
    profile_fields = serializers.ListField(
        required=False, child=DefinitionFields(), help_text="Up to 20, besides the built-in ones."
    )
    categories = serializers.ListField(
        required=False, child=DefinitionFields(), help_text="Up to 20. A learned memory is filed under one that fits."
    )


class PolicyFields(CustomFields):
    retention_days = serializers.IntegerField(required=False, allow_null=True, help_text="Null keeps rounds for ever.")
    glossary = serializers.DictField(
        required=False,
        child=serializers.ListField(child=serializers.CharField()),
        help_text="Terms, with their aliases.",
    )
    purpose = serializers.CharField(required=False, allow_blank=True)
    learn_kinds = serializers.ListField(
        required=False, allow_null=True, child=serializers.CharField(), help_text="Null learns every kind; [] none."
    )
    hold_for_review = serializers.BooleanField(required=False)


class SpaceInput(Input, PolicyFields):
    name = serializers.CharField(required=False)
    slug = serializers.CharField(required=False)


class NewSpaceInput(SpaceInput):
    name = serializers.CharField()


class SpaceReply(PolicyFields):
    id = serializers.UUIDField()
    slug = serializers.CharField()
    name = serializers.CharField()
    kind = serializers.CharField(help_text="personal or shared")
    role = serializers.CharField(allow_null=True, help_text="Null where a tenant admin is no member.")

    def to_representation(self, instance: Space) -> dict[str, Any]:
        return {**super().to_representation(instance), **PolicyFields(instance.policy).data}


class RoleInput(Input):
    role = serializers.ChoiceField(Role.values)
    username = serializers.CharField(required=False, help_text="The path names the member; this is ignored.")


class MemberInput(RoleInput):
    username = serializers.CharField()


class MemberReply(Reply):
    username = serializers.CharField(source="user.name")
    role = serializers.CharField()


class SpaceApplicationQuery(PageQuery):
    cut_off = serializers.BooleanField(default=False, help_text="List those that were cut off instead.")


class ReadmissionInput(Input):
    application = serializers.UUIDField()


class SpaceApplicationReply(Reply):
    id = serializers.UUIDField()
    name = serializers.CharField()


class ProjectInput(Input):
    name = serializers.CharField()


class NewProjectInput(Input):
    space = serializers.CharField(required=False)
    path = Text()
    name = serializers.CharField(required=False, allow_blank=True)


class ProjectReply(Reply):
    id = serializers.UUIDField()
    space = serializers.UUIDField(source="space_id")
    path = serializers.CharField()
    name = serializers.CharField()


urlpatterns = [
    route(
        "spaces",
        get=Operation(services.list_spaces, "List spaces", query=PageQuery, reply=SpaceReply),
        post=Operation(services.create_space, "Make a shared space", body=NewSpaceInput, reply=SpaceReply, status=201),
    ),
    route(
        "spaces/<str:space>",
        get=Operation(services.get_space, "Read a space", reply=SpaceReply),
        patch=Operation(services.update_space, "Change a space", body=SpaceInput, reply=SpaceReply),
        delete=Operation(erasure.erase_space, "Erase a space and all that it holds"),
    ),
    route(
        "spaces/<str:space>/members",
        get=Operation(members.list_members, "List members", query=PageQuery, reply=MemberReply),
        post=Operation(members.add_member, "Add a member", body=MemberInput, reply=MemberReply, status=201),
    ),
    route(
        "spaces/<str:space>/members/<path:username>",
        patch=Operation(members.change_role, "Change a member's role", body=RoleInput, reply=MemberReply),
        delete=Operation(members.remove_member, "Remove a member, or leave"),
    ),
    route(
        "spaces/<str:space>/applications",
        get=Operation(
            listings.list_applications,
            "List the applications that read a space",
            query=SpaceApplicationQuery,
            reply=SpaceApplicationReply,
        ),
        post=Operation(
            listings.readmit_application,
            "Let an application that was cut off back in",
            body=ReadmissionInput,
            reply=SpaceApplicationReply,
            status=201,
        ),
    ),
    route(
        "spaces/<str:space>/applications/<uuid:application_id>",
        delete=Operation(listings.cut_off_application, "Cut an application off from a space"),
    ),
    route(
        "projects",
        get=Operation(projects.list_projects, "List projects", query=SpacePageQuery, reply=ProjectReply),
        post=Operation(
            projects.create_project, "Mark a folder as a project", body=NewProjectInput, reply=ProjectReply, status=201
        ),
    ),
    route(
        "projects/<uuid:project>",
        get=Operation(projects.get_project, "Read a project", reply=ProjectReply),
        patch=Operation(projects.rename_project, "Rename a project", body=ProjectInput, reply=ProjectReply),
        delete=Operation(projects.unmark_project, "Unmark a project; its notes stay"),
    ),
]
