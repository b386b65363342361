"""How the rows of each model are erased and exported. A test fails for a model that isn't listed."""

from django.db.models import Q

from contexts.curation.models import Budget, ContextSet, Placement, SetEntry
from contexts.evidence.models import EvidenceRun
from contexts.receipts.models import Receipt
from contexts.sessions.models import Visit
from memory.ai.llm.models import ModelUsage
from memory.conversations.models import Message, Round, Stream, Thread
from memory.episodes.models import Episode, EpisodeSource
from memory.identity.data_policy import DataPolicy
from memory.identity.models import (
    AgentKey,
    Application,
    AuditEvent,
    ErasedSpace,
    Identity,
    Invitation,
    Membership,
    Project,
    Space,
    StoredReply,
    Tenant,
    User,
)
from memory.index.models import Passage, Removal
from memory.jobs.models import JobRun
from memory.memories.models import Category, Memory, MemoryChange, MemorySource, SharingRule
from memory.notes.models import Note, Revision
from memory.suppression.models import Erasure, Tombstone
from memory.transfer.uploads.models import Alias, Import, Repeat, UploadChunk
from memory.transfer.vaults.models import SyncedMemory, SyncedNote, Vault
from reflection.dream.models import Dream, DreamChange, DreamSource
from reflection.entities.models import Entity, Mention
from reflection.lifecycle.models import StageCount, Thresholds
from reflection.profile.models import FieldValue, ProfileLine, ProfileProgress
from reflection.rules.models import LearningRule
from reflection.signals.models import Signal, SignalSource, UnscheduledFact

_DREAM_LOG = "A log. The results and their sources are memories, and exported as such."
_SYNC_STATE = "It describes a folder on one machine, and the next sync makes it again."

POLICIES = [
    # Identity
    DataPolicy(Tenant, erased_with="", left_out_of_export="It belongs to the installation."),
    DataPolicy(
        User, erased_with="personal_space", left_out_of_export="An export is imported into an account that exists."
    ),
    DataPolicy(Identity, erased_with="user", left_out_of_export="It is a credential."),
    DataPolicy(Invitation, erased_with="inviter", left_out_of_export="It is a credential."),
    DataPolicy(AgentKey, erased_with="user", left_out_of_export="Keys are credentials."),
    DataPolicy(Application, erased_with="tenant", left_out_of_export="It belongs to the tenant."),
    DataPolicy(Space, erased_with="tenant"),
    DataPolicy(Membership, erased_with="user", left_out_of_export="Rights are given by people, never by a file."),
    DataPolicy(AuditEvent, erased_with="tenant", left_out_of_export="It belongs to the tenant, and holds no content."),
    DataPolicy(ErasedSpace, erased_with="tenant", left_out_of_export="It belongs to the tenant, and holds no content."),
    DataPolicy(StoredReply, erased_with="user", left_out_of_export="It is a short-lived copy of a reply."),
    # Jobs, models, the index and what is suppressed
    DataPolicy(JobRun, erased_with="", left_out_of_export="It belongs to the installation, and holds no content."),
    DataPolicy(
        ModelUsage, erased_with="tenant", left_out_of_export="It is the tenant's counts, with nobody's content."
    ),
    DataPolicy(Passage, erased_with="space", left_out_of_export="It is rebuilt from the messages, notes and memories."),
    DataPolicy(Removal, erased_with="", left_out_of_export="It holds only the numbers of deleted passages."),
    DataPolicy(Tombstone, erased_with="space", left_out_of_export="Its hashes mean nothing to another installation."),
    DataPolicy(Erasure, erased_with="", left_out_of_export="It belongs to the installation, and holds no content."),
    # Content
    DataPolicy(Category, erased_with="space"),
    DataPolicy(Memory, erased_with="space", counted_as="memories"),
    DataPolicy(MemorySource, erased_with="memory__space"),
    DataPolicy(MemoryChange, erased_with="memory__space"),
    DataPolicy(SharingRule, erased_with="space"),
    DataPolicy(Note, erased_with="space", counted_as="notes"),
    DataPolicy(Revision, erased_with="note__space"),
    DataPolicy(Stream, erased_with="space"),
    DataPolicy(Thread, erased_with="space"),
    DataPolicy(Round, erased_with="space"),
    DataPolicy(Message, erased_with="space", counted_as="messages"),
    DataPolicy(Episode, erased_with="space"),
    DataPolicy(EpisodeSource, erased_with="episode__space"),
    DataPolicy(Project, erased_with="space"),
    # Imports and vaults
    DataPolicy(Import, erased_with="space", left_out_of_export="What it brought in is exported; this is only its log."),
    DataPolicy(UploadChunk, erased_with="upload__space", left_out_of_export="Held only while an import runs."),
    DataPolicy(Repeat, erased_with="upload__space", left_out_of_export="Held only while an import runs."),
    DataPolicy(Alias, erased_with="upload__space", left_out_of_export="Held only while an import runs."),
    DataPolicy(Vault, erased_with="space", left_out_of_export=_SYNC_STATE),
    DataPolicy(SyncedNote, erased_with="vault__space", left_out_of_export=_SYNC_STATE),
    DataPolicy(SyncedMemory, erased_with="vault__space", left_out_of_export=_SYNC_STATE),
    # Reflection
    DataPolicy(Dream, erased_with="space", left_out_of_export=_DREAM_LOG),
    DataPolicy(DreamChange, erased_with="dream__space", left_out_of_export=_DREAM_LOG),
    DataPolicy(DreamSource, erased_with="change__dream__space", left_out_of_export=_DREAM_LOG),
    DataPolicy(LearningRule, erased_with="space"),
    DataPolicy(Thresholds, erased_with="space"),
    DataPolicy(StageCount, erased_with="space", left_out_of_export="Figures for a chart, with no content."),
    DataPolicy(Entity, erased_with="space"),
    DataPolicy(Mention, erased_with="entity__space"),
    DataPolicy(FieldValue, erased_with="space"),
    DataPolicy(ProfileLine, erased_with="space"),
    DataPolicy(ProfileProgress, erased_with="space", left_out_of_export="It is only a counter."),
    DataPolicy(Signal, erased_with="space", counted_as="signals", in_trash=Q(closed_as=Signal.Status.TRASHED)),
    DataPolicy(SignalSource, erased_with="signal__space"),
    DataPolicy(UnscheduledFact, erased_with="memory__space", left_out_of_export="Work that an upgrade left to do."),
    # Contexts
    DataPolicy(ContextSet, erased_with="space"),
    DataPolicy(SetEntry, erased_with="context_set__space"),
    DataPolicy(Placement, erased_with="space"),
    DataPolicy(Budget, erased_with="space"),
    DataPolicy(EvidenceRun, erased_with="user", left_out_of_export="Counters and digests, kept for a day."),
    DataPolicy(Receipt, erased_with="space", left_out_of_import="It records a call to one installation."),
    DataPolicy(Visit, erased_with="space", left_out_of_export="It only marks where the next delta starts."),
]
