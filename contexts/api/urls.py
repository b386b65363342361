"""The routes under /api/v1 for what agents are handed."""

from contexts.api import curation, evidence, history, recall, receipts, sessions, turns

urlpatterns = [
    *sessions.urlpatterns,
    *turns.urlpatterns,
    *recall.urlpatterns,
    *history.urlpatterns,
    *evidence.urlpatterns,
    *curation.urlpatterns,
    *receipts.urlpatterns,
]
