from typing import Any

from rest_framework import serializers

from memory.api.base.fields import Input, Reply, SpacePageQuery, Text
from memory.api.base.operations import Operation
from memory.api.base.routes import route
from memory.api.erasure import ErasureReply
from reflection.entities import erasing, regrouping, services
from reflection.entities.models import Entity, Relation


class EntityQuery(SpacePageQuery):
    q = Text(required=False, allow_blank=True, help_text="A part of any alias, whatever its case, width and accents.")
    kind = serializers.ChoiceField(Entity.Kind.values, required=False)


class EntityInput(Input):
    name = Text(required=False, allow_blank=True, help_text="Blank: the name that its memories give.")
    kind = serializers.ChoiceField(Entity.Kind.values, required=False)
    aliases = serializers.ListField(child=Text(), required=False, help_text="Those that its memories use stay anyway.")
    relation = serializers.ChoiceField(Relation.values, required=False, allow_null=True, help_text="Null: none.")

    def validate(self, attrs: dict[str, Any]) -> dict[str, Any]:
        return attrs | {"relation": attrs["relation"] or ""} if "relation" in attrs else attrs


class MergeEntityInput(Input):
    into = serializers.UUIDField(help_text="The entity that stays. It must be of the same space.")


class SplitEntityInput(Input):
    memories = serializers.ListField(child=serializers.UUIDField(), required=False)
    signals = serializers.ListField(child=serializers.UUIDField(), required=False)
    aliases = serializers.ListField(child=Text(), required=False, help_text="Takes everything that uses one of them.")
    name = Text(required=False, allow_blank=True, help_text="The new entity's. Left out: what its memories call it.")


class EraseEntityInput(Input):
    memories = serializers.BooleanField(default=False, help_text="Also erase the memories and signals about it.")


class EntityReply(Reply):
    id = serializers.UUIDField(source="entity.id")
    space = serializers.UUIDField(source="entity.space_id")
    name = serializers.CharField()
    kind = serializers.CharField(source="entity.kind", help_text="person, pet, organisation, place or product.")
    aliases = serializers.ListField(child=serializers.CharField(), help_text="All that it is called, its name too.")
    relation = serializers.CharField(allow_null=True, help_text="To the user, such as sister.")

    def to_representation(self, instance: Any) -> dict[str, Any]:
        return super().to_representation(instance) | {"relation": instance.relation or None}


urlpatterns = [
    route(
        "entities",
        get=Operation(services.list_entities, "List people and things", query=EntityQuery, reply=EntityReply),
    ),
    route(
        "entities/<uuid:entity_id>",
        get=Operation(services.get_entity, "Read an entity", reply=EntityReply),
        patch=Operation(services.update_entity, "Change an entity", body=EntityInput, reply=EntityReply),
        delete=Operation(services.delete_entity, "Delete an entity; its memories stay"),
    ),
    route(
        "entities/<uuid:entity_id>/merge",
        post=Operation(regrouping.merge_entity, "Merge it into another", body=MergeEntityInput, reply=EntityReply),
    ),
    route(
        "entities/<uuid:entity_id>/split",
        post=Operation(
            regrouping.split_entity, "Split off a new entity", body=SplitEntityInput, reply=EntityReply, status=201
        ),
    ),
    route(
        "entities/<uuid:entity_id>/erasure",
        get=Operation(
            erasing.count_entity,
            "Count what erasing an entity would remove",
            query=EraseEntityInput,
            reply=ErasureReply,
        ),
    ),
    route(
        "entities/<uuid:entity_id>/erase",
        post=Operation(erasing.erase_entity, "Erase an entity for good", body=EraseEntityInput, reply=ErasureReply),
    ),
]
