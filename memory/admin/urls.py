"""The lists and pages under /admin/ for what is stored."""

from memory.admin import erasure, jobs, llm, search, transfer
from memory.admin.base import people_picker
from memory.admin.base.site import page, site
from memory.admin.conversations import lists as conversation_lists
from memory.admin.conversations import retention, round_list
from memory.admin.conversations import views as conversations
from memory.admin.identity import accounts, applications, audit, keys, memberships, people, projects, spaces
from memory.admin.memories import lists as memory_lists
from memory.admin.memories import views as memories
from memory.admin.notes import lists as note_lists
from memory.admin.notes import views as notes
from memory.conversations.models import Round, Stream, Thread
from memory.identity.models import AgentKey, Application, AuditEvent, Membership, Project, Space, Tenant, User
from memory.jobs.models import JobRun
from memory.memories.models import Memory
from memory.notes.models import Note
from memory.transfer.uploads.models import Import

site.register(User, people.PeopleList)
site.register(Tenant, people.TenantList)
site.register(Space, spaces.SpaceList)
site.register(Membership, memberships.MembershipList)
site.register(Project, projects.ProjectList)
site.register(AgentKey, keys.KeyList)
site.register(Application, applications.ApplicationList)
site.register(AuditEvent, audit.AuditList)
site.register(Note, note_lists.NoteList)
site.register(Stream, conversation_lists.StreamList)
site.register(Thread, conversation_lists.ConversationList)
site.register(Round, round_list.RoundList)
site.register(Memory, memory_lists.MemoryList)
site.register(Import, transfer.ImportList)
site.register(JobRun, jobs.JobRunList)

urlpatterns = [
    # People and tenants
    page("account/", people.account_page, "account"),
    page("account/zone/", people.report_zone, "account_zone"),
    page("password_change/", people.change_password, "password_change"),
    page("memory/user/add/", people.add_person, "person_add"),
    page("memory/user/<uuid:user_id>/", people.edit_person, "person"),
    page("memory/tenant/add/", people.add_tenant, "tenant_add"),
    page("memory/tenant/<uuid:tenant_id>/", people.edit_tenant, "tenant"),
    page("invitations/", accounts.invitations_page, "invitations"),
    page("invitations/<uuid:invitation_id>/withdraw/", accounts.withdraw_invitation, "invitation_withdraw"),
    page("memory/user/<uuid:user_id>/reset-link/", accounts.make_reset_link, "person_reset_link"),
    page("memory/user/<uuid:user_id>/offboard/", accounts.offboard, "person_offboard"),
    page("people/suggestions/", people_picker.suggestions, "people_suggestions"),
    # Spaces and projects
    page("memory/membership/add/", memberships.add_people, "members_add"),
    page("memory/space/add/", spaces.add_space, "space_add"),
    page("memory/space/<uuid:space_id>/", spaces.space_page, "space"),
    page("memory/space/<uuid:space_id>/members/", spaces.change_member, "space_member"),
    page("memory/space/<uuid:space_id>/applications/", spaces.change_application, "space_application"),
    page("memory/space/<uuid:space_id>/settings/", spaces.space_settings, "space_settings"),
    page("retention/", retention.change_retention, "retention"),
    page("memory/project/add/", projects.add_project, "project_add"),
    page("memory/project/<uuid:project_id>/", projects.project_page, "project"),
    page("memory/project/<uuid:project_id>/unmark/", projects.unmark_project, "project_unmark"),
    # Keys and applications
    page("memory/agentkey/add/", keys.add_key, "key_add"),
    page("memory/agentkey/<uuid:key_id>/", keys.key_page, "key"),
    page("memory/application/add/", applications.add_application, "application_add"),
    page("memory/application/<uuid:application_id>/", applications.application_page, "application"),
    page(
        "memory/application/<uuid:application_id>/settings/", applications.application_settings, "application_settings"
    ),
    page("memory/application/<uuid:application_id>/key/", applications.add_delegate_key, "application_key"),
    page("inspect/<uuid:user_id>/", applications.start_inspecting, "inspect"),
    page("inspect/stop/", applications.stop_inspecting, "inspect_stop"),
    # Notes
    page("memory/note/add/", notes.add_note, "note_add"),
    page("memory/note/<uuid:note_id>/", notes.note_page, "note"),
    page("memory/note/<uuid:note_id>/edit/", notes.edit_note, "note_edit"),
    page("memory/note/<uuid:note_id>/history/", notes.history_page, "note_history"),
    page("memory/note/<uuid:note_id>/act/", notes.act_on_note, "note_act"),
    # Conversations
    page("memory/stream/<uuid:stream_id>/", conversations.stream_page, "stream"),
    page("memory/stream/<uuid:stream_id>/clear/", conversations.clear_stream, "stream_clear"),
    page("memory/thread/<uuid:thread_id>/", conversations.conversation_page, "conversation"),
    page("memory/message/<uuid:message_id>/", conversations.go_to_message, "message"),
    page("memory/round/<uuid:round_id>/", conversations.go_to_round, "round"),
    page("memory/round/<uuid:round_id>/note/", conversations.save_round, "round_note"),
    page("memory/round/<uuid:round_id>/delete/", conversations.delete_round, "round_delete"),
    # Memories and search
    page("categories/", memories.categories_page, "categories"),
    page("categories/<uuid:category_id>/mute/", memories.mute_category, "category_mute"),
    page("memory/memory/add/", memories.add_memory, "memory_add"),
    page("memory/memory/<uuid:memory_id>/", memories.memory_page, "memory"),
    page("memory/memory/<uuid:memory_id>/edit/", memories.edit_memory, "memory_edit"),
    page("memory/memory/<uuid:memory_id>/share/", memories.share_memory, "memory_share"),
    page("find/", search.search_page, "find"),
    # Imports, exports and erasure
    page("memory/import/add/", transfer.add_import, "import_add"),
    page("memory/import/<uuid:import_id>/", transfer.follow_import, "import"),
    page("memory/import/<uuid:import_id>/stop/", transfer.stop_import, "import_stop"),
    page("your-data/export/", transfer.export_own, "export"),
    page("memory/user/<uuid:user_id>/export/", transfer.export_managed_user, "user_export"),
    page("your-data/", erasure.your_data_page, "your_data"),
    page("memory/memory/<uuid:memory_id>/erase/", erasure.erase_memory, "memory_erase"),
    page("memory/message/<uuid:message_id>/erase/", erasure.erase_message, "message_erase"),
    page("memory/note/<uuid:note_id>/erase/", erasure.erase_note, "note_erase"),
    page("memory/stream/<uuid:stream_id>/erase/", erasure.erase_stream, "stream_erase"),
    page("memory/space/<uuid:space_id>/trash/", erasure.empty_trash, "trash_erase"),
    page("memory/space/<uuid:space_id>/erase/", erasure.erase_space, "space_erase"),
    page("memory/application/<uuid:application_id>/erase/", erasure.erase_application, "application_erase"),
    page("memory/user/<uuid:user_id>/erase/", erasure.erase_user, "user_erase"),
    # Jobs and the language model
    page("jobs/", jobs.jobs_page, "jobs"),
    page("jobs/<slug:name>/", jobs.schedule_page, "job_schedule"),
    page("language-model/", llm.language_model_page, "language_model"),
]
