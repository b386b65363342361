"""The models that search uses, and the memory that it may take."""

import os

from config.settings import environment as env

# Ranking multiplies small matrices, where NumPy's extra threads only spin and take the processor from other requests.
os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")

# A repository[@revision] on huggingface.co or a folder; with DAYBOOK_EMBEDDER_URL, the endpoint's name for the model.
DAYBOOK_EMBEDDER = env.model("DAYBOOK_EMBEDDER", "Xenova/all-MiniLM-L6-v2")
DAYBOOK_EMBEDDER_URL = env.web_address("DAYBOOK_EMBEDDER_URL", like="http://localhost:11434/v1")
DAYBOOK_EMBEDDER_KEY = env.text("DAYBOOK_EMBEDDER_KEY")
DAYBOOK_EMBEDDER_QUERY_PREFIX = env.text("DAYBOOK_EMBEDDER_QUERY_PREFIX")
DAYBOOK_EMBEDDER_PASSAGE_PREFIX = env.text("DAYBOOK_EMBEDDER_PASSAGE_PREFIX")
DAYBOOK_RERANKER = env.model("DAYBOOK_RERANKER", "cross-encoder/ms-marco-MiniLM-L6-v2")
# A file of ranker weights, fitted on your own questions, in place of those that Daybook ships.
DAYBOOK_SEARCH_WEIGHTS = env.text("DAYBOOK_SEARCH_WEIGHTS")
DAYBOOK_SEARCH_CACHE_MB = env.whole("DAYBOOK_SEARCH_CACHE_MB", 512)
