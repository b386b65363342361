"""Every background job. Schedules and run records hold a job's name, so a name never changes."""

from django.utils.translation import gettext_lazy as _

from contexts.history import summaries
from memory.ai.llm import gateway
from memory.conversations.window import SUMMARY_JOB
from memory.episodes.backlog import JOB as EPISODES_JOB
from memory.erasure import retention
from memory.erasure import tasks as erasure
from memory.index import vectors
from memory.jobs.definitions import Job
from memory.jobs.housekeeping import keep_house
from memory.memories import rekeying
from memory.search import reindexing
from memory.search.index_cache import trim_removals
from memory.transfer.imports import progress
from memory.transfer.imports import tasks as imports
from reflection.dream import running
from reflection.dream import tasks as dream
from reflection.episodes import tasks as episodes
from reflection.learning import backlog
from reflection.learning import tasks as learning
from reflection.lifecycle import tasks as lifecycle
from reflection.lifecycle import thresholds
from reflection.signals import upgrading

JOBS = [
    Job("erase-leavers", _("Erase offboarded people"), erasure.erase_a_leaver, schedule="45 4 * * *"),
    Job(
        "expire-users",
        _("Erase idle users of applications"),
        erasure.erase_some,
        due=erasure.applications_owed,
        schedule="30 4 * * *",
    ),
    Job(
        SUMMARY_JOB,
        _("Summarise older rounds"),
        summaries.summarise_some,
        due=summaries.spaces_owed,
        waits_on=gateway.waits_on,
        pending=summaries.summaries_owed,
    ),
    Job(
        progress.JOB,
        _("Import files"),
        imports.work,
        due=imports.unfinished,
        tenant_of=imports.tenant_of,
        waits_on=imports.waits_on,
        pending=imports.unfinished_imports,
    ),
    Job("housekeeping", _("Delete old job runs, replies and logins"), keep_house, schedule="30 4 * * *"),
    Job(
        "rekey-memories",
        _("Update memories after an upgrade"),
        rekeying.rekey_some,
        due=rekeying.spaces_to_rekey,
        pending=rekeying.outdated_memories,
    ),
    Job(
        upgrading.JOB,
        _("Read spans and repeats after an upgrade"),
        upgrading.schedule_some,
        due=upgrading.spaces_owed,
        pending=upgrading.count_owed,
    ),
    Job(
        "reindex",
        _("Update the search index after an upgrade"),
        reindexing.reindex_some,
        due=reindexing.spaces_to_reindex,
        pending=reindexing.sources_to_reindex,
    ),
    Job(
        "cleanup",
        _("Delete expired rounds"),
        retention.delete_some,
        due=retention.units_owed,
        schedule="0 4 * * *",
        failing=retention.spaces_failing,
    ),
    Job(
        vectors.JOB,
        _("Embed passages for search"),
        vectors.embed_some,
        due=vectors.spaces_owed,
        waits_on=vectors.waits_on,
        pending=vectors.passages_without_vectors,
    ),
    Job("trim-index-log", _("Trim the search index's log"), trim_removals, schedule="40 4 * * *"),
    Job(
        "dream",
        _("Auto Dream"),
        dream.dream,
        due=dream.spaces_to_dream,
        schedule="15 * * * *",
        waits_on=gateway.waits_on,
    ),
    Job(
        running.JOB,
        _("Carry out Dream runs"),
        dream.consolidate,
        due=dream.spaces_dreaming,
        waits_on=gateway.waits_on,
        pending=dream.unfinished_runs,
    ),
    Job(
        backlog.JOB,
        _("Learn from conversations"),
        learning.reflect,
        due=learning.spaces_due,
        waits_on=gateway.waits_on,
        failing=learning.spaces_failing,
        pending=learning.count_owed,
    ),
    Job(
        EPISODES_JOB,
        _("Make episodes"),
        episodes.make_some,
        due=episodes.spaces_due,
        waits_on=gateway.waits_on,
        pending=episodes.count_owed,
    ),
    Job(thresholds.JOB, _("Age memories"), lifecycle.age, due=lifecycle.spaces_with_memories, schedule="30 3 * * *"),
    Job(
        "revive",
        _("Bring back recalled memories"),
        lifecycle.revive,
        due=lifecycle.spaces_to_revive,
        pending=lifecycle.memories_to_revive,
    ),
]
