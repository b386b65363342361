"""Downloads what the tests need, since they can't reach the network themselves."""

import os
import sys

import django
from django.conf import settings

from config.runtime.programs import ensure_programs

if __name__ == "__main__":
    os.environ["DJANGO_SETTINGS_MODULE"] = "tests.settings"
    ensure_programs(settings.DAYBOOK_CACHE_DIR)
    del os.environ["HF_HUB_OFFLINE"]
    django.setup()
    from config.runtime.setup import fetch_models
    from memory.ai import embedder
    from memory.ai.encoders import files

    fetch_models()
    files.fetch(settings.DAYBOOK_RERANKER, settings.DAYBOOK_CACHE_DIR)
    if embedder.describe() is None:
        sys.exit("The tests need the embedding model, which could not be fetched.")
