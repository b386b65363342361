from rest_framework import serializers

from memory.api.base.fields import Input, PageQuery, Reply, SpacePageQuery
from memory.api.base.operations import Operation
from memory.api.base.routes import route
from memory.memories.models import Memory
from reflection.dream import services
from reflection.dream.models import Dream, DreamChange


class NewDreamInput(Input):
    space = serializers.CharField(required=False, allow_null=True, help_text="Left out: the personal space.")
    dry_run = serializers.BooleanField(required=False, help_text="Log what would change, and change nothing.")


class DreamSourceReply(Reply):
    id = serializers.UUIDField(source="memory_id")
    text = serializers.CharField(allow_null=True, help_text="As the run found it.")
    stage = serializers.ChoiceField(Memory.Stage.values, help_text="As the run found it.")


class DreamChangeReply(Reply):
    action = serializers.ChoiceField(DreamChange.Action.values)
    outcome = serializers.ChoiceField(DreamChange.Outcome.values)
    fault = serializers.CharField(help_text=f"Blank, or why it wasn't made: {', '.join(DreamChange.Fault.values)}.")
    method = serializers.CharField(help_text="builtin or llm.")
    sources = DreamSourceReply(many=True)
    text = serializers.CharField(help_text="What was written. Blank once a source has been erased.")
    result = serializers.UUIDField(source="result_id", allow_null=True, help_text="The new memory.")


class DreamReply(Reply):
    id = serializers.UUIDField()
    space = serializers.UUIDField(source="space_id")
    status = serializers.ChoiceField(Dream.Status.values)
    trigger = serializers.ChoiceField(Dream.Trigger.values)
    dry_run = serializers.BooleanField()
    error = serializers.CharField()
    created_at = serializers.DateTimeField()
    finished_at = serializers.DateTimeField(allow_null=True)
    undone_at = serializers.DateTimeField(allow_null=True)
    change_count = serializers.IntegerField()
    refusal_count = serializers.IntegerField()
    waiting_count = serializers.IntegerField()
    changes = DreamChangeReply(many=True, help_text=f"In a list of runs, the first {services.CHANGES_IN_A_LIST}.")
    refusals = DreamChangeReply(many=True)


urlpatterns = [
    route(
        "dreams",
        get=Operation(services.list_dreams, "List Dream runs", query=SpacePageQuery, reply=DreamReply),
        post=Operation(services.start_dream, "Start a Dream run", body=NewDreamInput, reply=DreamReply, status=202),
    ),
    route("dreams/<uuid:dream_id>", get=Operation(services.get_dream, "Read a Dream run", reply=DreamReply)),
    route(
        "dreams/<uuid:dream_id>/changes",
        get=Operation(services.list_changes, "Page through a run's log", query=PageQuery, reply=DreamChangeReply),
    ),
    route(
        "dreams/<uuid:dream_id>/undo",
        post=Operation(services.undo_dream, "Undo a Dream run", reply=DreamReply, status=202),
    ),
    route("tidy", post=Operation(services.tidy, "Tidy a space", body=NewDreamInput, reply=DreamReply, status=202)),
]
