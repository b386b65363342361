"""The routes under /api/v1 for what is learned."""

from reflection.api import dream, entities, extraction, learning, lifecycle, profile, review, signals

urlpatterns = [
    *learning.urlpatterns,
    *extraction.urlpatterns,
    *review.urlpatterns,
    *profile.urlpatterns,
    *signals.urlpatterns,
    *entities.urlpatterns,
    *lifecycle.urlpatterns,
    *dream.urlpatterns,
]
