from reflection.api import dream, extraction, learning, lifecycle, profile, review, signals

urlpatterns = [
    *dream.urlpatterns,
    *extraction.urlpatterns,
    *learning.urlpatterns,
    *lifecycle.urlpatterns,
    *profile.urlpatterns,
    *review.urlpatterns,
    *signals.urlpatterns,
]
