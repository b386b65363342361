from typing import Any

from rest_framework import serializers

from contexts.packing.prefix import Reason
from contexts.sessions import services
from memory.api.base.fields import Input, Reply
from memory.api.base.operations import Operation
from memory.api.base.routes import route
from reflection.api.signals import SignalReply


class SessionInput(Input):
    project = serializers.CharField(required=False, allow_null=True, help_text="An id, or space-slug/path.")
    max_tokens = serializers.IntegerField(required=False, allow_null=True, help_text="Lowers the scope's budget.")


class ReadyList(serializers.ListSerializer[Any]):
    """Entries that the service has already shaped. Field by field, hundreds would take a third of the call."""

    def to_representation(self, data: Any) -> Any:
        return data


class SessionItemReply(Reply):
    id = serializers.UUIDField()
    kind = serializers.CharField(help_text="note, signal, profile or category.")
    title = serializers.CharField()
    label = serializers.CharField(help_text="The title to show. A built-in one is in the reader's language.")  # type: ignore[assignment]
    via = serializers.CharField(help_text="For a note: tag, pin or set.")
    tokens = serializers.IntegerField(help_text="With its own wrapper.")
    loaded = serializers.BooleanField()
    reason = serializers.CharField(allow_null=True, help_text=f"Why it was left out: {', '.join(Reason.values)}.")


class LoadedNoteReply(Reply):
    id = serializers.UUIDField()
    title = serializers.CharField()
    path = serializers.CharField()
    body = serializers.CharField(help_text="The copy of a doubted memory ends with the later words.")


class LoadedSummaryReply(Reply):
    id = serializers.UUIDField()
    kind = serializers.CharField(help_text="category, or profile for a section of the profile.")
    name = serializers.CharField(source="title")
    label = serializers.CharField(help_text="The name to show. A built-in one is in the reader's language.")  # type: ignore[assignment]
    summary = serializers.CharField(source="source.text")


class SessionProfileReply(Reply):
    always_load = ReadyList(child=LoadedNoteReply())
    memory = LoadedSummaryReply(many=True)


class IndexEntryReply(Reply):
    id = serializers.UUIDField()
    path = serializers.CharField()
    title = serializers.CharField()
    tokens = serializers.IntegerField()
    updated_at = serializers.DateTimeField()


class DeltaEntryReply(IndexEntryReply):
    change = serializers.CharField(help_text="created, updated or trashed.")


class KnownValuesReply(Reply):
    categories = serializers.ListField(child=serializers.CharField())
    tags = serializers.ListField(child=serializers.CharField())


class SessionProjectReply(Reply):
    id = serializers.UUIDField()
    name = serializers.CharField()
    always_load = ReadyList(child=LoadedNoteReply())
    index = ReadyList(child=IndexEntryReply(), help_text="The notes in its folder, by path; of many, the last changed.")
    note_count = serializers.IntegerField()
    delta = ReadyList(
        child=DeltaEntryReply(), help_text="What changed since the user's last session on it, latest first."
    )
    since = serializers.DateTimeField(allow_null=True, help_text="That last session.")
    delta_count = serializers.IntegerField()
    known_values = KnownValuesReply()
    tag_count = serializers.IntegerField()
    truncated = serializers.BooleanField(help_text="The index, the delta or the tags are fewer than their count.")


class SessionLeftOutReply(Reply):
    notes = serializers.IntegerField()
    signals = serializers.IntegerField()
    profile = serializers.IntegerField(help_text="Lines.")
    memories = serializers.IntegerField()


class SessionReply(Reply):
    text = serializers.CharField(help_text="For the system prompt.")
    tokens = serializers.IntegerField()
    budget = serializers.IntegerField()
    truncated = serializers.BooleanField(help_text="Something was left out.")
    left_out = SessionLeftOutReply(help_text="How many of each the text lacks, for the budget or for a cap.")
    items = ReadyList(child=SessionItemReply(), help_text="Every candidate, in load order.")
    profile = SessionProfileReply()
    project = SessionProjectReply(allow_null=True)
    signals = SignalReply(many=True, help_text="Those in the text.")
    receipt = serializers.UUIDField(help_text="Cite it in the `receipts` of POST /rounds.")


START_SESSION = Operation(
    services.start_session, "Load the context for a session", body=SessionInput, reply=SessionReply, stores_reply=False
)

urlpatterns = [route("sessions/start", post=START_SESSION)]
