from contexts.api import curation, evidence, history, recall, receipts, sessions, turns

urlpatterns = [
    *curation.urlpatterns,
    *evidence.urlpatterns,
    *history.urlpatterns,
    *recall.urlpatterns,
    *receipts.urlpatterns,
    *sessions.urlpatterns,
    *turns.urlpatterns,
]
