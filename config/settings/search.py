"""The models that search uses, and the memory that it may take."""

import os

from config.settings.environment import env

# Ranking multiplies small matrices, where NumPy's extra threads only spin and take the processor from other requests.
os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")


def _model(name: str, default: str) -> str:
    value = env.str(name, default="") or default
    return "" if value.lower() == "none" else str(value)


# A repository on huggingface.co or a folder; with DAYBOOK_EMBEDDER_URL, the endpoint's name for the model.
DAYBOOK_EMBEDDER = _model("DAYBOOK_EMBEDDER", "Xenova/all-MiniLM-L6-v2")
DAYBOOK_EMBEDDER_URL = env.str("DAYBOOK_EMBEDDER_URL", default="")
DAYBOOK_EMBEDDER_KEY = env.str("DAYBOOK_EMBEDDER_KEY", default="")
DAYBOOK_EMBEDDER_QUERY_PREFIX = env.str("DAYBOOK_EMBEDDER_QUERY_PREFIX", default="")
DAYBOOK_EMBEDDER_PASSAGE_PREFIX = env.str("DAYBOOK_EMBEDDER_PASSAGE_PREFIX", default="")
DAYBOOK_RERANKER = _model("DAYBOOK_RERANKER", "cross-encoder/ms-marco-MiniLM-L6-v2")
# A file of ranker weights, fitted on your own questions, in place of those that Daybook ships.
DAYBOOK_SEARCH_WEIGHTS = env.str("DAYBOOK_SEARCH_WEIGHTS", default="")
DAYBOOK_SEARCH_CACHE_MB = env.int("DAYBOOK_SEARCH_CACHE_MB", default=512)
