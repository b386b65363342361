from collections.abc import Callable
from typing import Any

from django.urls import URLPattern
from rest_framework import serializers

from memory.api.base.fields import Input, Reply
from memory.api.base.operations import Operation
from memory.api.base.routes import route
from memory.erasure import services
from memory.erasure.counts import Counts


class ErasureReply(Reply):
    users = serializers.IntegerField()
    notes = serializers.IntegerField()
    messages = serializers.IntegerField()
    memories = serializers.IntegerField()
    signals = serializers.IntegerField()
    quotes = serializers.IntegerField(help_text="Messages that stay, with a quote blanked.")


class LearnedQuery(Input):
    learned = serializers.BooleanField(default=False, help_text="Also erase what was learned from it.")


class TrashQuery(Input):
    space = serializers.CharField(required=False, help_text="An id or a slug. Left out: the personal space.")


def _counting(path: str, what: str, count: Callable[..., Counts], **options: Any) -> URLPattern:
    summary = f"Count what erasing {what} would remove"
    return route(f"{path}/erasure", get=Operation(count, summary, reply=ErasureReply, **options))


def _erasing(
    path: str, what: str, count: Callable[..., Counts], erase: Callable[..., Counts], **options: Any
) -> list[URLPattern]:
    act = Operation(erase, f"Erase {what} for good", reply=ErasureReply, **options)
    return [_counting(path, what, count, **options), route(f"{path}/erase", post=act)]


urlpatterns = [
    *_erasing("memories/<uuid:memory_id>", "a memory", services.count_memory, services.erase_memory),
    *_erasing("messages/<uuid:message_id>", "a message", services.count_message, services.erase_message),
    *_erasing("notes/<uuid:note_id>", "a note", services.count_note, services.erase_note),
    *_erasing("streams/<uuid:stream_id>", "a stream", services.count_stream, services.erase_stream, query=LearnedQuery),
    *_erasing("trash", "a space's trash", services.count_trash, services.empty_trash, query=TrashQuery),
    *_erasing(
        "users/<uuid:user_id>",
        "a user",
        services.count_user,
        services.erase_user,
        caller="user_or_application",
        stores_reply=False,  # Whoever erases themself has nowhere to store it.
    ),
    _counting("spaces/<str:space>", "a space", services.count_space),
    _counting("applications/<uuid:application_id>", "an application", services.count_application),
]
