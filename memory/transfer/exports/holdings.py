from django.db.models import Q

from memory.conversations.models import Message, Round, Stream, Thread
from memory.identity import data_policy
from memory.identity.models.spaces import Project
from memory.index.passages import index_memories, index_notes
from memory.memories.models import Memory, MemoryChange, SharingRule
from memory.notes.models import Note, Revision
from memory.transfer.exports import conversations, knowledge
from memory.transfer.exports.models import Alias
from memory.transfer.exports.ports import Key, Port, register

data_policy.hold(Alias, erased_with="upload__space", left_out_of_export="Held only while an import runs.")

register(Project, Port(check=knowledge.check_project))
register(
    Note,
    Port(
        derived=["tokens", "links", "link_names"],
        keys=[
            Key(["created_at", "front_matter", "body", "version"]),
            Key(["path", "front_matter", "body", "trashed_at"]),
        ],
        needs_ledger=False,
        check=knowledge.check_note,
        admit=knowledge.admit_notes,
        settle=index_notes,
    ),
)
register(Revision, Port(needs_ledger=False, check=knowledge.check_revision, admit=knowledge.admit_revisions))

register(Stream, Port(derived=["session_id"], needs_ledger=False, check=conversations.check_stream))
register(Thread, Port(needs_ledger=False, lock=conversations.lock_for_threads))
register(
    Round,
    Port(
        derived=[
            "expiry_is_fixed",
            "fixed_expiry",
            "reflection_failures",
            "reflect_after",
            "nights_spared",
            "spared_at",
        ],
        computed=["expires_at"],
        ordered=lambda rounds: rounds.select_related("space__application", "thread__stream").order_by(
            "thread", "index"
        ),
        keys=[Key(["thread", "index", "created_at"])],
        cites=["project"],
        needs_ledger=False,
        lock=conversations.lock_for_rounds,
        check=conversations.check_round,
        admit=conversations.admit_rounds,
    ),
)
register(
    Message,
    Port(
        ordered=lambda messages: messages.order_by("thread", "sequence"),
        keys=[Key(["thread", "fingerprint"], ~Q(fingerprint="")), Key(["round", "sequence", "created_at"])],
        needs_ledger=False,
        lock=conversations.lock_for_messages,
        check=conversations.check_message,
        admit=conversations.admit_messages,
        settle=conversations.settle_messages,
    ),
)

register(
    Memory,
    Port(
        derived=["lookup_keys", "keys_version"],
        keys=[Key(["text", "status", "speaker", "own", "data_source", "project"]), Key(["text", "created_at"])],
        cites=["project"],
        made_into="distilled_into",
        check=knowledge.check_memory,
        admit=knowledge.admit_memories,
        settle=index_memories,
        finish=knowledge.bury_rejected,
    ),
)
register(MemoryChange, Port(admit=knowledge.admit_changes))
register(SharingRule, Port(cites=["project"], needs_person=True))
