from rest_framework import serializers

from memory.api.base.fields import Input, Reply
from memory.api.base.operations import Operation
from memory.api.base.routes import route
from memory.memories.models import Memory
from reflection.lifecycle import services, thresholds
from reflection.lifecycle.rules import Protection


class ThresholdsInput(Input):
    """Null goes back to the installation's default."""

    recent_after_days = serializers.IntegerField(required=False, allow_null=True)
    archive_after_days = serializers.IntegerField(required=False, allow_null=True)
    compress_after_days = serializers.IntegerField(required=False, allow_null=True)
    compress_min_count = serializers.IntegerField(required=False, allow_null=True)
    prune_after_days = serializers.IntegerField(required=False, allow_null=True)
    memory_budget = serializers.IntegerField(required=False, allow_null=True)
    protected_confidence = serializers.FloatField(required=False, allow_null=True)
    dream_idle_minutes = serializers.IntegerField(required=False, allow_null=True)


class ThresholdsReply(Reply):
    recent_after_days = serializers.IntegerField()
    archive_after_days = serializers.IntegerField()
    compress_after_days = serializers.IntegerField()
    compress_min_count = serializers.IntegerField()
    prune_after_days = serializers.IntegerField()
    memory_budget = serializers.IntegerField()
    protected_confidence = serializers.FloatField()
    dream_idle_minutes = serializers.IntegerField()


class StageDayReply(Reply):
    day = serializers.DateField()
    counts = serializers.DictField(child=serializers.IntegerField())


class StagesReply(Reply):
    counts = serializers.DictField(
        child=serializers.IntegerField(), help_text="Accepted memories by stage, and the pruned ones."
    )
    budget = serializers.IntegerField()
    budget_used = serializers.IntegerField()
    history = StageDayReply(many=True)


class OutlookReply(Reply):
    protection = serializers.ChoiceField(Protection.values, allow_null=True)
    protected_until = serializers.DateTimeField(allow_null=True, help_text="Null with a protection: for good.")
    next_stage = serializers.ChoiceField(Memory.Stage.values, allow_null=True, help_text="If it goes unused.")
    next_at = serializers.DateTimeField(allow_null=True)


urlpatterns = [
    route(
        "spaces/<str:space>/thresholds",
        get=Operation(thresholds.get_thresholds, "Read a space's lifecycle thresholds", reply=ThresholdsReply),
        patch=Operation(
            thresholds.set_thresholds, "Set a space's lifecycle thresholds", body=ThresholdsInput, reply=ThresholdsReply
        ),
    ),
    route(
        "spaces/<str:space>/stages", get=Operation(services.get_stages, "Count memories by stage", reply=StagesReply)
    ),
    route(
        "memories/<uuid:memory_id>/outlook",
        get=Operation(services.get_outlook, "Say what protects a memory, and what comes next", reply=OutlookReply),
    ),
]
