from uuid import UUID

from rest_framework import serializers

from contexts.curation import budgets, pins, ranking, sets
from contexts.curation.models import ContextSet
from contexts.curation.scopes import PERSONAL
from memory.api.base.fields import Input, PageQuery, Reply, SpacePageQuery
from memory.api.base.operations import Operation
from memory.api.base.routes import route

_SCOPE = '"personal", or a project: its id, or space-slug/path.'


class ScopeInput(Input):
    scope = serializers.CharField(help_text=_SCOPE)


class PinQuery(PageQuery):
    scope = serializers.CharField(default=PERSONAL, help_text=_SCOPE)


class PinInput(ScopeInput):
    note = serializers.UUIDField()


class PinMemoryInput(Input):
    scope = serializers.CharField(default=PERSONAL, help_text=_SCOPE)


class PinReply(Reply):
    id = serializers.UUIDField()
    scope = serializers.CharField()
    note = serializers.UUIDField()
    title = serializers.CharField()
    via = serializers.CharField(help_text="tag (the note's own always-load tag) or pin (a loose pin).")


class ContextSetInput(Input):
    name = serializers.CharField(required=False)
    notes = serializers.ListField(child=serializers.UUIDField(), required=False, help_text="In order.")


class NewContextSetInput(ContextSetInput):
    name = serializers.CharField()
    space = serializers.CharField(required=False, allow_null=True)


class ContextSetReply(Reply):
    id = serializers.UUIDField()
    space = serializers.UUIDField(source="space_id")
    name = serializers.CharField()
    notes = serializers.SerializerMethodField(help_text="Those that the caller may read, in order.")
    scopes = serializers.SerializerMethodField(help_text="Where it is attached, of the caller's scopes.")

    def get_notes(self, context_set: ContextSet) -> list[UUID]:
        return [entry.note_id for entry in context_set.entries.all()]

    def get_scopes(self, context_set: ContextSet) -> list[str]:
        return [str(row.project_id or PERSONAL) for row in context_set.placements.all()]


class RankingInput(ScopeInput):
    order = serializers.ListField(child=serializers.UUIDField(), help_text="Ids of pinned notes and attached sets.")


class RankingReply(Reply):
    scope = serializers.CharField()
    order = serializers.ListField(child=serializers.UUIDField())


class BudgetInput(ScopeInput):
    tokens = serializers.IntegerField(required=False, allow_null=True, help_text="Left out: the default.")
    items = serializers.IntegerField(required=False, allow_null=True, help_text="Left out: the default.")


class BudgetReply(Reply):
    scope = serializers.CharField()
    tokens = serializers.IntegerField()
    items = serializers.IntegerField()


urlpatterns = [
    route(
        "pins",
        get=Operation(pins.list_pins, "List a scope's pins", query=PinQuery, reply=PinReply),
        post=Operation(pins.pin_note, "Pin a note to a scope", body=PinInput, reply=PinReply, status=201),
    ),
    route("pins/<uuid:pin_id>", delete=Operation(pins.unpin, "Unpin a note")),
    route(
        "memories/<uuid:memory_id>/pin",
        post=Operation(
            pins.pin_memory, "Make a pinned note of a memory", body=PinMemoryInput, reply=PinReply, status=201
        ),
    ),
    route(
        "context-sets",
        get=Operation(sets.list_sets, "List context sets", query=SpacePageQuery, reply=ContextSetReply),
        post=Operation(
            sets.create_set, "Make a context set", body=NewContextSetInput, reply=ContextSetReply, status=201
        ),
    ),
    route(
        "context-sets/<uuid:context_set_id>",
        get=Operation(sets.get_set, "Read a context set", reply=ContextSetReply),
        patch=Operation(sets.update_set, "Change a context set", body=ContextSetInput, reply=ContextSetReply),
        delete=Operation(sets.delete_set, "Delete a context set; its notes stay"),
    ),
    route(
        "context-sets/<uuid:context_set_id>/attach",
        post=Operation(sets.attach_set, "Attach a context set to a scope", body=ScopeInput, reply=ContextSetReply),
    ),
    route(
        "context-sets/<uuid:context_set_id>/detach",
        post=Operation(sets.detach_set, "Detach a context set from a scope", body=ScopeInput, reply=ContextSetReply),
    ),
    route(
        "ranking",
        get=Operation(ranking.get_ranking, "Read a scope's ranking", query=ScopeInput, reply=RankingReply),
        put=Operation(ranking.set_ranking, "Rank a scope's pins and sets", body=RankingInput, reply=RankingReply),
    ),
    route(
        "budget",
        get=Operation(budgets.get_budget, "Read a scope's budget", query=ScopeInput, reply=BudgetReply),
        put=Operation(budgets.set_budget, "Set a scope's budget", body=BudgetInput, reply=BudgetReply),
    ),
]
