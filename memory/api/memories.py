import json
from collections.abc import Callable
from decimal import Decimal
from typing import Any

from django.urls import URLPattern
from drf_spectacular.utils import extend_schema_field
from rest_framework import serializers

from memory.api.base.fields import Input, PageQuery, Reply, SpacePageQuery, Text
from memory.api.base.operations import Operation
from memory.api.base.routes import route
from memory.api.search import LastMoment
from memory.core.fields import MetadataField, Moment
from memory.core.validators import Metadata
from memory.memories import doubts, events, services, sharing, verdicts
from memory.memories.categories import services as categories
from memory.memories.models import Memory

_PROJECT_HELP = "An id, or space-slug/path."


@extend_schema_field({"type": "string"})
class MetadataInQuery(MetadataField):
    def to_internal_value(self, data: Any) -> Metadata:
        try:
            parsed = json.loads(data) if isinstance(data, str) else data
        except (ValueError, RecursionError):
            raise serializers.ValidationError("Must be a JSON object.") from None
        return super().to_internal_value(parsed)


class MemoryQuery(SpacePageQuery):
    kind = serializers.ChoiceField(Memory.Kind.values, required=False)
    stage = serializers.ChoiceField(
        Memory.Stage.values, required=False, help_text="Left out: all but the pruned and the merged."
    )
    status = serializers.ChoiceField(Memory.Status.values, required=False, help_text="Left out: accepted.")
    category = Text(required=False)
    project = serializers.CharField(required=False, help_text=_PROJECT_HELP)
    data_source = Text(required=False)
    speaker = Text(required=False)
    doubted = serializers.BooleanField(required=False, help_text="Whether later words may have changed it.")
    as_of = LastMoment(
        required=False, help_text="Lists what was in force then. A date alone means the end of that day."
    )
    since = Moment(required=False, help_text="Said at or after this time.")
    until = LastMoment(required=False, help_text="Included. A date alone means the end of that day.")
    metadata = MetadataInQuery(required=False, help_text="A JSON object. Each of its values must be equal.")
    about = serializers.UUIDField(required=False, help_text="An entity's id.")


class AmountInput(Input):
    value = serializers.FloatField()
    unit = Text(required=False, allow_blank=True, help_text="Such as GBP or km. Amounts of one unit are added up.")

    def validate(self, attrs: dict[str, Any]) -> events.Amount:
        return events.Amount(Decimal(str(attrs["value"])), attrs.get("unit", ""))


class EventInput(Input):
    happened_on = serializers.DateField(required=False, allow_null=True, help_text="Left out: read from the text.")
    amount = AmountInput(required=False, allow_null=True, help_text="Left out: read from the text.")


class NewMemoryInput(EventInput):
    text = Text()
    kind = serializers.ChoiceField(Memory.Kind.values, required=False, allow_null=True, help_text="Left out: guessed.")
    category = Text(required=False, allow_null=True, help_text="Left out: the kind's own, such as decisions.")
    space = serializers.CharField(required=False, allow_null=True)
    project = serializers.CharField(required=False, allow_null=True, help_text=_PROJECT_HELP)
    data_source = Text(required=False, allow_null=True, allow_blank=True)
    at = Moment(required=False, allow_null=True, help_text="When it was said.")
    metadata = MetadataField(required=False, allow_null=True)
    severity = serializers.ChoiceField(Memory.Severity.values, required=False, allow_null=True)
    override = serializers.BooleanField(required=False, help_text="A person stores what was rejected or erased.")


class MemoryChangesInput(EventInput):
    text = Text(required=False)
    kind = serializers.ChoiceField(Memory.Kind.values, required=False)
    category = Text(required=False)
    severity = serializers.ChoiceField(Memory.Severity.values, required=False)
    metadata = MetadataField(required=False)
    version = serializers.IntegerField(required=False, help_text="The version that you read; a stale one gives 409.")


class RestoreMemoryInput(Input):
    version = serializers.IntegerField(required=False, min_value=1, max_value=2**31 - 1)


class ShareMemoryInput(Input):
    space = serializers.CharField(required=False)
    project = serializers.CharField(required=False, help_text=_PROJECT_HELP)


class SharingRuleInput(Input):
    project = serializers.CharField(help_text=_PROJECT_HELP)


class MemorySourceReply(Reply):
    quote = serializers.CharField()
    at = serializers.DateTimeField()
    speaker = serializers.CharField()
    message = serializers.UUIDField(source="message_id", allow_null=True)
    is_context = serializers.BooleanField(help_text="It is the assistant's question, which a short answer needs.")


class DoubtReply(Reply):
    quote = serializers.CharField()
    at = serializers.DateTimeField()

    def get_attribute(self, instance: Memory) -> doubts.Doubt | None:
        return doubts.doubt_of(instance)


class AmountReply(Reply):
    value = serializers.FloatField()
    unit = serializers.CharField(help_text="A currency's ISO code, another unit such as km, or blank.")

    def get_attribute(self, instance: Memory) -> events.Amount | None:
        return events.amount_of(instance)


class MemoryReply(Reply):
    id = serializers.UUIDField()
    space = serializers.UUIDField(source="space_id")
    text = serializers.CharField()
    kind = serializers.ChoiceField(Memory.Kind.values)
    category = serializers.CharField(source="category.name")
    importance = serializers.FloatField()
    confidence = serializers.FloatField()
    severity = serializers.CharField(help_text="normal or high for a lesson; otherwise blank.")
    stage = serializers.ChoiceField(Memory.Stage.values)
    status = serializers.ChoiceField(Memory.Status.values)
    kept = serializers.BooleanField()
    at = serializers.DateTimeField()
    ended_at = serializers.DateTimeField(allow_null=True)
    superseded_by = serializers.UUIDField(source="superseded_by_id", allow_null=True)
    conflicts_with = serializers.UUIDField(source="conflicts_with_id", allow_null=True)
    doubted_by = DoubtReply(allow_null=True, help_text="Later words that may have changed it.")
    about = serializers.ListField(child=serializers.UUIDField(), help_text="The ids of the entities that it mentions.")
    happened_on = serializers.DateField(allow_null=True, help_text="An event's day.")
    amount = AmountReply(allow_null=True, help_text="An event's.")
    speaker = serializers.CharField()
    author = serializers.CharField(source="author.name", allow_null=True)
    project = serializers.UUIDField(source="project_id", allow_null=True)
    data_source = serializers.CharField()
    metadata = MetadataField()
    method = serializers.CharField()
    times_said = serializers.IntegerField()
    version = serializers.IntegerField()
    sources = MemorySourceReply(many=True, source="evidence")
    summary = serializers.CharField(help_text="What an agent sees while it is recent or compressed; otherwise blank.")
    distilled_into = serializers.UUIDField(source="distilled_into_id", allow_null=True, help_text="A Dream result.")
    distilled_from = serializers.PrimaryKeyRelatedField[Memory](
        many=True, read_only=True, pk_field=serializers.UUIDField()
    )


class MemoryChangeReply(Reply):
    version = serializers.IntegerField()
    at = serializers.DateTimeField(source="created_at")
    reason = serializers.CharField()
    user = serializers.CharField(source="user.name", allow_null=True)
    cause = serializers.UUIDField(source="cause_id", allow_null=True, help_text="A memory, such as its correction.")
    text = serializers.CharField()
    kind = serializers.ChoiceField(Memory.Kind.values)
    status = serializers.ChoiceField(Memory.Status.values)
    stage = serializers.ChoiceField(Memory.Stage.values)
    kept = serializers.BooleanField()


class SharingRuleReply(Reply):
    id = serializers.UUIDField()
    project = serializers.UUIDField(source="project_id")


class CategoryQuery(SpacePageQuery):
    muted = serializers.BooleanField(required=False)


class CategoryReply(Reply):
    id = serializers.UUIDField()
    space = serializers.UUIDField(source="space.id")
    name = serializers.CharField()
    label = serializers.CharField(help_text="The name to show. A built-in one is in the reader's language.")  # type: ignore[assignment]
    summary = serializers.CharField(help_text="Its memories in force, most important first, up to a cap.")
    muted = serializers.BooleanField()
    memory_count = serializers.IntegerField(help_text="Of accepted memories.")


def _act(name: str, service: Callable[..., Memory], summary: str, body: type[Input] | None = None) -> URLPattern:
    return route(f"memories/<uuid:memory_id>/{name}", post=Operation(service, summary, body=body, reply=MemoryReply))


urlpatterns = [
    route(
        "memories",
        get=Operation(services.list_memories, "List memories", query=MemoryQuery, reply=MemoryReply),
        post=Operation(services.create_memory, "Write a memory", body=NewMemoryInput, reply=MemoryReply, status=201),
    ),
    route(
        "memories/<uuid:memory_id>",
        get=Operation(services.get_memory, "Read a memory", reply=MemoryReply),
        patch=Operation(services.update_memory, "Edit a memory", body=MemoryChangesInput, reply=MemoryReply),
        delete=Operation(verdicts.trash_memory, "Move a memory to the trash"),
    ),
    route(
        "memories/<uuid:memory_id>/history",
        get=Operation(services.list_history, "List a memory's changes", query=PageQuery, reply=MemoryChangeReply),
    ),
    _act("accept", verdicts.accept_memory, "Accept a memory"),
    _act("reject", verdicts.reject_memory, "Reject a memory, so that it is never learned again"),
    _act("uphold", verdicts.uphold_memory, "Say that a doubted memory still holds"),
    _act("end", verdicts.end_memory, "Say that a doubted memory has changed, so that the later words supersede it"),
    _act("keep", verdicts.keep_memory, "Keep a memory from being forgotten"),
    _act("unkeep", verdicts.unkeep_memory, "Let a memory age again"),
    _act("restore", verdicts.restore_memory, "Restore a memory", RestoreMemoryInput),
    _act("share", sharing.share_memory, "Copy a memory to a project or a shared space", ShareMemoryInput),
    route(
        "sharing-rules",
        get=Operation(sharing.list_sharing_rules, "List sharing rules", query=PageQuery, reply=SharingRuleReply),
        post=Operation(
            sharing.start_sharing,
            "Share a project's decisions and lessons as they are learned",
            body=SharingRuleInput,
            reply=SharingRuleReply,
            status=201,
        ),
    ),
    route("sharing-rules/<uuid:sharingrule_id>", delete=Operation(sharing.stop_sharing, "Delete a sharing rule")),
    route(
        "categories",
        get=Operation(categories.list_categories, "List categories", query=CategoryQuery, reply=CategoryReply),
    ),
    route(
        "categories/<uuid:category_id>", get=Operation(categories.get_category, "Read a category", reply=CategoryReply)
    ),
    route(
        "categories/<uuid:category_id>/mute",
        post=Operation(categories.mute_category, "Keep a category out of what agents get unasked", reply=CategoryReply),
    ),
    route(
        "categories/<uuid:category_id>/unmute",
        post=Operation(categories.unmute_category, "Unmute a category", reply=CategoryReply),
    ),
]
