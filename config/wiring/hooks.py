"""Who hears of what. The functions of a list run in its order."""

from axes.models import AccessAttempt
from django.contrib.auth import user_logged_in
from django.db.models.signals import post_delete, pre_save

from contexts.admin import bulk
from contexts.admin.builder.memory_pins import pin_button
from contexts.admin.builder.note_pins import loading_panel
from contexts.curation.placed_notes import find_placed
from contexts.evidence import runs as evidence_runs
from contexts.receipts import erasing as receipts
from contexts.receipts.versions import forget_earlier_texts
from memory.admin.erasure import erase_button
from memory.admin.memories import lists as memory_list
from memory.admin.memories import views as memory_page
from memory.admin.notes import lists as note_list
from memory.admin.notes import views as note_page
from memory.conversations import hooks as conversations
from memory.episodes import forgetting as episode_forgetting
from memory.episodes import removal as episode_removal
from memory.erasure import episodes as episode_erasure
from memory.erasure import hooks as erasure
from memory.erasure.running_imports import drop_unlearned
from memory.identity.people import failed_logins, time_zones
from memory.identity.spaces import hooks as spaces
from memory.memories import hooks as memories
from memory.notes import hooks as notes
from memory.transfer.imports import progress
from memory.transfer.imports.daybook import importer
from reflection.admin.dream import lineage_panel
from reflection.admin.entities.views import about_panel
from reflection.admin.lifecycle import outlook_panel
from reflection.dream import erasing as dream
from reflection.dream.results import follow_changes
from reflection.entities import erasing as entities
from reflection.entities.linking import drop_if_unmentioned
from reflection.entities.models import Mention
from reflection.episodes import tasks as episodes
from reflection.extraction.builtin import guess_kind
from reflection.extraction.lexicon import severity_of
from reflection.learning import tasks as learning
from reflection.learning import unlearning
from reflection.learning.details import follow_edits
from reflection.lifecycle.tasks import revive_kept
from reflection.profile import erasing as profile
from reflection.profile.languages import reader_language
from reflection.profile.merging import merge_memories
from reflection.profile.redefining import follow_definitions, follow_import
from reflection.signals import erasing as signals
from reflection.signals.following import follow_memories


def install() -> None:
    user_logged_in.connect(time_zones.take_zone_from_cookie)
    pre_save.connect(failed_logins.leave_out_the_request, sender=AccessAttempt)
    post_delete.connect(drop_if_unmentioned, sender=Mention)

    spaces.fields_changed = [follow_definitions]

    notes.find_placed = [find_placed]

    conversations.round_marked_error = [signals.withdraw, unlearning.withdraw, episode_removal.withdraw]
    conversations.round_restored = [unlearning.reinstate]
    conversations.message_shortened = [episode_removal.keep_only]

    memories.memories_changed = [
        follow_edits,
        merge_memories,
        follow_changes,
        follow_memories,
        revive_kept,
        learning.hear_written,
    ]
    memories.memories_changed += [episode_forgetting.follow_memories]
    memories.guess_kind, memories.guess_severity = guess_kind, severity_of
    memories.reader_language = reader_language
    memory_page.panel_hooks = [about_panel, outlook_panel, lineage_panel]
    memory_page.button_hooks = [pin_button, erase_button]
    memory_list.action_hooks = [bulk.PIN_MEMORIES]
    note_page.panel_hooks = [loading_panel]
    note_list.action_hooks = [bulk.PIN_NOTES, bulk.ADD_TO_SET]

    importer.all_read_hooks = [drop_unlearned, follow_import]
    progress.finished_hooks = [learning.reflect_after_import]

    erasure.erase_traces = [
        profile.erase_lines,
        signals.erase_traces,
        receipts.erase_traces,
        episode_erasure.erase_traces,
    ]
    erasure.erase_traces += [entities.erase_traces, forget_earlier_texts]
    erasure.erase_again = [entities.erase_again]
    erasure.find_origins = [dream.sources_of_results]
    erasure.memories_erasing = [dream.forget]
    erasure.rounds_deleting = [receipts.delete_with_rounds]
    erasure.rounds_expiring = [learning.reflect_before_cleanup, episodes.make_before_cleanup]
    erasure.cleaning_up = [evidence_runs.delete_expired, receipts.delete_expired]
    erasure.count_learned = [signals.count_raised, unlearning.count_learned]
    erasure.erase_learned = [profile.forget_traits, signals.erase_raised, unlearning.erase_learned]
    erasure.trash_learned = [signals.trash_raised, unlearning.trash_learned]
