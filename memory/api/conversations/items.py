from typing import Any

from rest_framework import serializers

from memory.api.base.fields import Reply
from memory.api.base.operations import Operation
from memory.api.base.routes import route
from memory.api.conversations.serializers import ClearQuery, ConversationAddress
from memory.conversations import items
from memory.conversations.item_shapes import Item
from memory.core.fields import MetadataField
from memory.erasure import items as erasing
from memory.identity.access import Actor


class NewItemsInput(ConversationAddress):
    items = serializers.ListField(child=serializers.DictField(), help_text="Items of OpenAI's Responses API.")
    project = serializers.CharField(required=False, allow_null=True, help_text="An id, or space-slug/path.")
    metadata = MetadataField(required=False, allow_null=True)


class ItemsQuery(ConversationAddress):
    last = serializers.IntegerField(required=False, min_value=0, max_value=2**31 - 1, help_text="Left out: all.")


class ClearItemsQuery(ConversationAddress, ClearQuery):
    pass


class AddedItemsReply(Reply):
    rounds = serializers.IntegerField(help_text="How many rounds they made.")


class ItemsReply(Reply):
    items = serializers.ListField(child=serializers.DictField())


class PoppedItemReply(Reply):
    item = serializers.DictField(allow_null=True)


def add_items(actor: Actor, **arguments: Any) -> dict[str, int]:
    return {"rounds": items.add_items(actor, **arguments)}


def list_items(actor: Actor, **arguments: Any) -> dict[str, list[Item]]:
    return {"items": items.list_items(actor, **arguments)}


def pop_item(actor: Actor, **arguments: Any) -> dict[str, Item | None]:
    return {"item": erasing.pop_item(actor, **arguments)}


urlpatterns = [
    route(
        "conversations/items",
        get=Operation(list_items, "Read a conversation's items", query=ItemsQuery, reply=ItemsReply),
        post=Operation(add_items, "Add items", body=NewItemsInput, reply=AddedItemsReply, status=201),
        delete=Operation(erasing.clear_items, "Clear a conversation", query=ClearItemsQuery),
    ),
    route(
        "conversations/items/pop",
        post=Operation(pop_item, "Take back the newest item", body=ConversationAddress, reply=PoppedItemReply),
    ),
]
