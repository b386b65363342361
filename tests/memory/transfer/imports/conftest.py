import pytest


@pytest.fixture(autouse=True)
def _keywords_only(settings):
    """The models are slow to load. The tests of an import's last stage bring their own."""
    settings.DAYBOOK_EMBEDDER = settings.DAYBOOK_RERANKER = ""
