from memory.api.base.fields import PageQuery, SpacePageQuery
from memory.api.base.operations import Operation
from memory.api.base.routes import route
from memory.api.conversations.serializers import (
    ClearedReply,
    ClearQuery,
    MessageReply,
    NewRoundInput,
    OutcomeInput,
    RecordedReply,
    RoundNoteInput,
    RoundReply,
    RoundsQuery,
    StreamReply,
    ThreadReply,
    ThreadsQuery,
)
from memory.api.notes import NoteReply
from memory.conversations import browsing, recording, services
from memory.erasure import round_deletion

urlpatterns = [
    route(
        "rounds",
        get=Operation(services.list_rounds, "List a conversation's rounds", query=RoundsQuery, reply=RoundReply),
        post=Operation(recording.record_round, "Record a round", body=NewRoundInput, reply=RecordedReply, status=201),
    ),
    route(
        "rounds/<uuid:round_id>",
        get=Operation(services.get_round, "Read a round", reply=RoundReply),
        patch=Operation(services.set_outcome, "Change a round's outcome", body=OutcomeInput, reply=RoundReply),
        delete=Operation(round_deletion.delete_round, "Delete a round", query=ClearQuery),
    ),
    route(
        "rounds/<uuid:round_id>/note",
        post=Operation(
            services.save_as_note, "Save a round as a note", body=RoundNoteInput, reply=NoteReply, status=201
        ),
    ),
    route(
        "streams",
        get=Operation(
            browsing.list_streams,
            "List streams, shared ones too",
            query=SpacePageQuery,
            reply=StreamReply,
            sort_key_at=browsing.last_activity_at,
        ),
    ),
    route(
        "streams/<uuid:stream_id>",
        delete=Operation(round_deletion.clear_stream, "Clear a stream", query=ClearQuery, reply=ClearedReply),
    ),
    route(
        "conversations",
        get=Operation(
            browsing.list_conversations,
            "List conversations",
            query=ThreadsQuery,
            reply=ThreadReply,
            sort_key_at=browsing.last_written_at,
        ),
    ),
    route(
        "conversations/<uuid:thread_id>/messages",
        get=Operation(browsing.list_messages, "List a conversation's messages", query=PageQuery, reply=MessageReply),
    ),
    route("messages/<uuid:message_id>", get=Operation(browsing.get_message, "Read a message", reply=MessageReply)),
]
