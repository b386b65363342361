import pytest


@pytest.fixture(autouse=True)
def judge(settings):
    """A run's mechanics are tested with no judge. A module that needs one overrides this."""
    settings.DAYBOOK_EXTRACTION_ENCODER = ""
