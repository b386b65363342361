"""The pages under /admin/ for what is learned."""

from memory.admin.base.site import page, site
from reflection.admin import dream, extraction, learning, lifecycle, profile, review, signals, snoozing, timeline
from reflection.admin.entities import editing as entity_editing
from reflection.admin.entities import views as entities
from reflection.admin.signal_list import SignalList
from reflection.signals.models import Signal

site.register(Signal, SignalList)

urlpatterns = [
    # What is learned
    page("learning/", learning.learning_page, "learning"),
    page("learning/rules/add/", learning.add_rule, "learning_rule_add"),
    page("learning/rules/<uuid:learningrule_id>/", learning.edit_rule, "learning_rule"),
    page("learning/rules/<uuid:learningrule_id>/delete/", learning.delete_rule, "learning_rule_delete"),
    page("learning/sharing/<uuid:project_id>/", learning.switch_sharing, "learning_share"),
    page("try-learning/", extraction.try_learning, "reflection_preview"),
    page("review/", review.inbox_page, "review"),
    page("review/<uuid:memory_id>/", review.edit_and_accept, "review_edit"),
    # The profile and the agenda
    page("profile/", profile.profile_page, "profile"),
    page("profile/<uuid:line_id>/", profile.change_line, "profile_line"),
    page("profile/fields/<str:name>/remove/", profile.remove_field, "profile_field_remove"),
    page("agenda/", signals.agenda_page, "agenda"),
    page("agenda/past/", signals.past_page, "agenda_past"),
    page("agenda/daybook.ics", signals.calendar_file, "agenda_calendar"),
    page("agenda/add/", signals.add_signal, "signal_add"),
    page("agenda/<uuid:signal_id>/", signals.edit_signal, "signal"),
    page("agenda/<uuid:signal_id>/act/", signals.act_on_signal, "signal_act"),
    page("agenda/<uuid:signal_id>/snooze/", snoozing.snooze_page, "signal_snooze"),
    # People and things, and the timeline
    page("entities/", entities.list_page, "entities"),
    page("entities/<uuid:entity_id>/", entities.entity_page, "entity"),
    page("entities/<uuid:entity_id>/edit/", entity_editing.edit_entity, "entity_edit"),
    page("entities/<uuid:entity_id>/merge/", entity_editing.merge_entity, "entity_merge"),
    page("entities/<uuid:entity_id>/split/", entity_editing.split_entity, "entity_split"),
    page("entities/<uuid:entity_id>/erase/", entity_editing.erase_entity, "entity_erase"),
    page("timeline/", timeline.timeline_page, "timeline"),
    page("timeline/<uuid:episode_id>/delete/", timeline.delete_episode, "episode_delete"),
    # Forgetting
    page("lifecycle/", lifecycle.stages_page, "lifecycle"),
    page("lifecycle/<str:space>/thresholds/", lifecycle.thresholds_page, "lifecycle_thresholds"),
    page("dreams/", dream.log_page, "dreams"),
    page("dreams/<uuid:dream_id>/", dream.run_page, "dream"),
    page("dreams/start/", dream.start_run, "dream_start"),
    page("dreams/<uuid:dream_id>/undo/", dream.undo_run, "dream_undo"),
]
