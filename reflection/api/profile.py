from typing import Any

from rest_framework import serializers

from memory.api.base.fields import Input, Reply
from memory.api.base.operations import Operation
from memory.api.base.routes import route
from reflection.profile import fields, services
from reflection.profile.models import ProfileLine


class ProfileLineInput(Input):
    text = serializers.CharField()


class NewProfileLineInput(ProfileLineInput):
    section = serializers.ChoiceField(ProfileLine.Section.values)


class AgentDoubtReply(Reply):
    quote = serializers.CharField(
        source="quote_for_agents", allow_null=True, help_text="Null if the words are muted or held for review."
    )
    at = serializers.DateTimeField()


class ProfileLineReply(Reply):
    id = serializers.UUIDField()
    text = serializers.CharField()
    inferred = serializers.BooleanField()
    edited = serializers.BooleanField()
    memories = serializers.ListField(source="memory_ids", child=serializers.UUIDField())
    doubted_by = AgentDoubtReply(source="doubt", allow_null=True, help_text="Later words that may have changed it.")


class FieldValueReply(Reply):
    value = serializers.CharField()
    memory = serializers.UUIDField(source="memory_id")


class ProfileReply(Reply):
    explicit = ProfileLineReply(many=True)
    implicit = ProfileLineReply(many=True)
    preferences = ProfileLineReply(many=True)

    def get_fields(self) -> dict[str, Any]:
        # A serializer has an attribute of this name.
        by_name = serializers.DictField(child=FieldValueReply(), help_text="Each field that has a value, by name.")
        return {**super().get_fields(), "fields": by_name}


urlpatterns = [
    route("profile", get=Operation(services.get_profile, "Read the profile", reply=ProfileReply)),
    route(
        "profile/fields/<str:name>", delete=Operation(fields.remove_value, "Remove a field's value; its memory stays")
    ),
    route(
        "profile/lines",
        post=Operation(services.add_line, "Add a line", body=NewProfileLineInput, reply=ProfileLineReply, status=201),
    ),
    route(
        "profile/lines/<uuid:line_id>",
        patch=Operation(services.edit_line, "Edit a line", body=ProfileLineInput, reply=ProfileLineReply),
        delete=Operation(services.remove_line, "Remove a line; its memory stays"),
    ),
]
