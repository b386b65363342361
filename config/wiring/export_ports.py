"""How a model travels in an export, where the defaults of `Port` aren't enough."""

from django.db.models import Model, Q

from contexts.curation import budgets
from contexts.curation.models import Budget, ContextSet, Placement, SetEntry
from memory.conversations.models import Message, Round, Stream, Thread
from memory.episodes.models import Episode, EpisodeSource
from memory.identity.models import Project
from memory.memories.indexing import index_memories
from memory.memories.models import Memory, MemoryChange, SharingRule
from memory.notes.indexing import index_notes
from memory.notes.models import Note, Revision
from memory.transfer.exports.ports import Key, Port
from memory.transfer.imports.daybook import conversations, episodes, notes_and_memories
from reflection.entities import importing as entities
from reflection.entities.models import Entity, Mention
from reflection.lifecycle import thresholds
from reflection.lifecycle.models import Thresholds
from reflection.profile import importing as profile
from reflection.profile.models import FieldValue, ProfileLine
from reflection.rules.importing import check_rule
from reflection.rules.models import LearningRule
from reflection.signals import importing as signals
from reflection.signals.models import Signal, SignalSource

PORTS: dict[type[Model], Port] = {
    Project: Port(check=notes_and_memories.check_project),
    Note: Port(
        derived=["tokens", "links", "link_names"],
        keys=[
            Key(["created_at", "front_matter", "body", "version"]),
            Key(["path", "front_matter", "body", "trashed_at"]),
        ],
        needs_ledger=False,
        check=notes_and_memories.check_note,
        admit=notes_and_memories.admit_notes,
        settle=index_notes,
    ),
    Revision: Port(
        needs_ledger=False, check=notes_and_memories.check_revision, admit=notes_and_memories.admit_revisions
    ),
    Stream: Port(derived=["session_id"], needs_ledger=False, check=conversations.check_stream),
    Thread: Port(needs_ledger=False, lock=conversations.lock_for_threads),
    Round: Port(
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
    Message: Port(
        ordered=lambda messages: messages.order_by("thread", "sequence"),
        keys=[Key(["thread", "fingerprint"], ~Q(fingerprint="")), Key(["round", "sequence", "created_at"])],
        needs_ledger=False,
        lock=conversations.lock_for_messages,
        check=conversations.check_message,
        admit=conversations.admit_messages,
        settle=conversations.settle_messages,
    ),
    Memory: Port(
        derived=["lookup_keys", "keys_version", "unheard"],
        keys=[
            Key(["text", "status", "speaker", "own", "data_source", "project", "happened_on"]),
            Key(["text", "created_at"]),
        ],
        cites=["project"],
        made_into="distilled_into",
        check=notes_and_memories.check_memory,
        admit=notes_and_memories.admit_memories,
        settle=index_memories,
        finish=notes_and_memories.suppress_rejected,
    ),
    Episode: Port(
        keys=[Key(["data_source", "conversation", "created_at"])],
        cites=["project"],
        check=episodes.check_episode,
        admit=episodes.admit_episodes,
        finish=episodes.finish_episodes,
    ),
    EpisodeSource: Port(check=episodes.check_source, admit=episodes.admit_sources, settle=episodes.settle_sources),
    MemoryChange: Port(admit=notes_and_memories.admit_changes),
    LearningRule: Port(check=check_rule),
    SharingRule: Port(cites=["project"], needs_person=True),
    Thresholds: Port(needs_person=True, check=lambda loader, row, record: thresholds.check(row)),
    ProfileLine: Port(
        derived=["earlier_texts"],
        keys=[
            Key(["memory"], Q(memory__isnull=False)),
            Key(["trait"], ~Q(trait="")),
            Key(["section", "text", "memory"]),
        ],
    ),
    Signal: Port(
        derived=["topic", "topic_version", "unscheduled", "earlier_texts"],
        keys=[Key(["text", "kind", "due", "data_source"]), Key(["text", "rule", "starts", "data_source"], ~Q(rule=""))],
        cites=["project"],
        check=signals.check_signal,
        admit=signals.admit_signals,
        finish=signals.place_untraced,
    ),
    FieldValue: Port(check=profile.check_value, admit=profile.admit_values),
    Entity: Port(
        derived=["given_keys"],
        keys=[Key(["kind", "created_at"])],
        check=entities.check_entity,
        finish=entities.drop_unmentioned,
    ),
    Mention: Port(
        derived=["keys"],
        keys=[Key(["memory", "signal", "name", "words"])],
        joins_parent=True,
        check=entities.check_mention,
        admit=entities.admit_mentions,
    ),
    SignalSource: Port(check=signals.check_source),
    ContextSet: Port(keys=[Key(["name", "created_at"])]),
    Budget: Port(check=lambda loader, row, record: budgets.check_limits(tokens=row.tokens, items=row.items)),
    SetEntry: Port(cites=["note"]),
    Placement: Port(cites=["note", "context_set"], needs_person=True),
}
