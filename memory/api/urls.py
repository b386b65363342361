"""The routes under /api/v1 for what is stored."""

from memory.api import episodes, erasure, jobs, llm, memories, notes, search, transfer
from memory.api.conversations import chat, items, rounds
from memory.api.identity import accounts, applications, audit, keys, people, spaces

urlpatterns = [
    # Identity
    *people.urlpatterns,
    *accounts.urlpatterns,
    *spaces.urlpatterns,
    *keys.urlpatterns,
    *applications.urlpatterns,
    *audit.urlpatterns,
    # Content
    *notes.urlpatterns,
    *rounds.urlpatterns,
    *items.urlpatterns,
    *chat.urlpatterns,
    *memories.urlpatterns,
    *episodes.urlpatterns,
    *search.urlpatterns,
    *transfer.urlpatterns,
    *erasure.urlpatterns,
    # The installation
    *jobs.urlpatterns,
    *llm.urlpatterns,
]
