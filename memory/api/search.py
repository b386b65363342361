from dataclasses import fields
from datetime import datetime, timedelta
from typing import Any

from rest_framework import serializers

from memory.api.base.fields import Input, Reply, Text
from memory.api.base.operations import Operation
from memory.api.base.routes import route
from memory.conversations.models import Message
from memory.core.fields import MetadataField, Moment
from memory.identity.access import Actor
from memory.search import services
from memory.search.filters import KINDS, Filters

_FILTERS = [field.name for field in fields(Filters)]


class LastMoment(Moment):
    """A date with no time means the end of that day."""

    def to_internal_value(self, value: Any) -> datetime:
        moment = super().to_internal_value(value)
        return moment + timedelta(days=1, microseconds=-1) if len(str(value)) <= len("2026-01-31") else moment


class FiltersSerializer(Input):
    """Subclass it to take the filters of search. The service gets them as one argument, `filters`."""

    space = serializers.CharField(
        required=False, allow_null=True, help_text="An id or a slug. Left out: all that the caller may read."
    )
    kinds = serializers.ListField(child=serializers.ChoiceField(KINDS), required=False, allow_null=True)
    since = Moment(required=False, allow_null=True)
    until = LastMoment(required=False, allow_null=True, help_text="Included. A date alone means the end of that day.")
    speaker = Text(required=False, allow_null=True)
    role = serializers.ChoiceField(
        Message.Role.values,
        required=False,
        allow_null=True,
        help_text="Only messages. System and tool messages are found only when asked for here.",
    )
    data_source = Text(
        required=False, allow_null=True, help_text="Also finds notes, and memories that hold everywhere."
    )
    project = serializers.CharField(
        required=False,
        allow_null=True,
        help_text="An id, or space-slug/path. Also finds memories that hold everywhere.",
    )
    metadata = MetadataField(required=False, allow_null=True)

    def validate(self, attrs: dict[str, Any]) -> dict[str, Any]:
        given = {name: value for name in _FILTERS if (value := attrs.pop(name, None)) is not None}
        return {**attrs, "filters": Filters(**given)}


class SearchInput(FiltersSerializer):
    query = Text()
    limit = serializers.IntegerField(default=20, min_value=1, max_value=100)
    thorough = serializers.BooleanField(
        default=False, help_text="Also rereads the best hits with the reranker. Slower."
    )
    explain = serializers.BooleanField(default=False, help_text="Says why each hit ranked where it did.")


class ExplanationReply(Reply):
    points = serializers.DictField(child=serializers.FloatField(), help_text="Their sum decides the rank.")
    matched = serializers.ListField(child=serializers.CharField(), help_text="The query's words that the hit holds.")
    aliases = serializers.ListField(child=serializers.CharField(), help_text="The glossary's words that it holds.")
    period = serializers.CharField(allow_null=True, help_text="The days that the query was read to mean: first/last.")
    corrects = serializers.BooleanField(help_text="It took the place, and the points, of a hit that it corrects.")


class HitReply(Reply):
    id = serializers.UUIDField(help_text="The note's, message's, memory's or episode's own.")
    kind = serializers.CharField(help_text="note, message or memory; episode only if `kinds` asks for it.")
    source_id = serializers.CharField(allow_null=True, help_text="The id that the caller gave the message.")
    space = serializers.UUIDField()
    text = serializers.CharField(help_text="Of a long text, the piece that matched.")
    start = serializers.IntegerField(help_text="Where that piece begins, in characters.")
    at = serializers.DateTimeField()
    speaker = serializers.CharField(allow_null=True)
    role = serializers.CharField(allow_null=True)
    data_source = serializers.CharField(allow_null=True)
    conversation = serializers.CharField(allow_null=True)
    title = serializers.CharField(allow_null=True, help_text="A note's.")
    path = serializers.CharField(allow_null=True, help_text="A note's.")
    status = serializers.CharField(allow_null=True, help_text="A memory's.")
    version = serializers.IntegerField(allow_null=True, help_text="A message has none.")
    metadata = MetadataField()
    score = serializers.FloatField(help_text="From 0 to 1. It compares the hits of one search.")
    relevance = serializers.FloatField(
        help_text=f"From 0 to 1. Under {services.RELEVANT}, the hit is likely unrelated."
    )
    explanation = ExplanationReply(allow_null=True)


class SearchingReply(Reply):
    """Subclass it for a reply that rests on a search."""

    degraded = serializers.BooleanField(
        help_text="The embedder or reranker was down or behind, so what is stored in other words may be missing."
    )


class SearchReply(SearchingReply):
    results = HitReply(many=True)


def search(actor: Actor, **arguments: Any) -> dict[str, Any]:
    hits = services.search(actor, **arguments)
    return {"results": hits, "degraded": hits.degraded}


SEARCH = Operation(
    search, "Search notes, messages and memories", body=SearchInput, reply=SearchReply, stores_reply=False
)

urlpatterns = [route("search", post=SEARCH)]
