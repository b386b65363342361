from memory.api import categories, erasure, exports, imports, jobs, llm, memories, notes, search
from memory.api.conversations import chat, items, rounds
from memory.api.identity import accounts, applications, audit, keys, people, spaces

urlpatterns = [
    *categories.urlpatterns,
    *chat.urlpatterns,
    *items.urlpatterns,
    *rounds.urlpatterns,
    *erasure.urlpatterns,
    *exports.urlpatterns,
    *accounts.urlpatterns,
    *applications.urlpatterns,
    *audit.urlpatterns,
    *keys.urlpatterns,
    *people.urlpatterns,
    *spaces.urlpatterns,
    *imports.urlpatterns,
    *jobs.urlpatterns,
    *llm.urlpatterns,
    *memories.urlpatterns,
    *notes.urlpatterns,
    *search.urlpatterns,
]
