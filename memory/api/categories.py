from rest_framework import serializers

from memory.api.base.fields import Reply, SpacePageQuery
from memory.api.base.operations import Operation
from memory.api.base.routes import route
from memory.memories.categories import services


class CategoryQuery(SpacePageQuery):
    muted = serializers.BooleanField(required=False)


class CategoryReply(Reply):
    id = serializers.UUIDField()
    space = serializers.UUIDField(source="space.id")
    name = serializers.CharField()
    summary = serializers.CharField(help_text="Its memories in force, most important first, up to a cap.")
    muted = serializers.BooleanField()
    memory_count = serializers.IntegerField(help_text="Of accepted memories.")


urlpatterns = [
    route(
        "categories",
        get=Operation(services.list_categories, "List categories", query=CategoryQuery, reply=CategoryReply),
    ),
    route(
        "categories/<uuid:category_id>", get=Operation(services.get_category, "Read a category", reply=CategoryReply)
    ),
    route(
        "categories/<uuid:category_id>/mute",
        post=Operation(services.mute_category, "Keep a category out of what agents get unasked", reply=CategoryReply),
    ),
    route(
        "categories/<uuid:category_id>/unmute",
        post=Operation(services.unmute_category, "Unmute a category", reply=CategoryReply),
    ),
]
