"""These settings choose the models: those of search, the extraction encoder, and the optional language model."""

import os

from django.core.exceptions import ImproperlyConfigured

from config.settings import environment as env

# Ranking multiplies small matrices, where NumPy's extra threads only spin and take the processor from other requests.
os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")

# A repository[@revision] on huggingface.co or a folder, either with an optional +adapter. With DAYBOOK_EMBEDDER_URL, it
# is the endpoint's name for the model.
DAYBOOK_EMBEDDER = env.model("DAYBOOK_EMBEDDER", "ibm-granite/granite-embedding-97m-multilingual-r2+daybook-1")
DAYBOOK_EMBEDDER_URL = env.web_address("DAYBOOK_EMBEDDER_URL", like="http://localhost:11434/v1")
DAYBOOK_EMBEDDER_KEY = env.text("DAYBOOK_EMBEDDER_KEY")
DAYBOOK_EMBEDDER_QUERY_PREFIX = env.text("DAYBOOK_EMBEDDER_QUERY_PREFIX")
DAYBOOK_EMBEDDER_PASSAGE_PREFIX = env.text("DAYBOOK_EMBEDDER_PASSAGE_PREFIX")
DAYBOOK_RERANKER = env.model("DAYBOOK_RERANKER", "cross-encoder/ms-marco-MiniLM-L6-v2")
# A file of ranker weights, fitted on your own questions, in place of those that Daybook ships.
DAYBOOK_SEARCH_WEIGHTS = env.text("DAYBOOK_SEARCH_WEIGHTS")
DAYBOOK_SEARCH_CACHE_MB = env.whole("DAYBOOK_SEARCH_CACHE_MB", 512)

# The base of the reader, which extracts and judges changes. Give its repository, a folder with a copy, or "none".
DAYBOOK_EXTRACTION_ENCODER = env.model(
    "DAYBOOK_EXTRACTION_ENCODER", "MoritzLaurer/mDeBERTa-v3-base-xnli-multilingual-nli-2mil7"
)

DAYBOOK_LLM_URL = env.web_address("DAYBOOK_LLM_URL", like="http://localhost:11434/v1")
DAYBOOK_LLM_MODEL = env.text("DAYBOOK_LLM_MODEL")
DAYBOOK_LLM_KEY = env.text("DAYBOOK_LLM_KEY")
DAYBOOK_LLM_TIMEOUT_SECONDS = env.number("DAYBOOK_LLM_TIMEOUT_SECONDS", 60)
DAYBOOK_LLM_ATTEMPTS = env.whole("DAYBOOK_LLM_ATTEMPTS", 3, least=1)
DAYBOOK_LLM_RETRY_SECONDS = env.number("DAYBOOK_LLM_RETRY_SECONDS", 0.5)
DAYBOOK_LLM_DAILY_CAP = env.whole("DAYBOOK_LLM_DAILY_CAP", 5000)
DAYBOOK_LLM_MAX_TOKENS = env.whole("DAYBOOK_LLM_MAX_TOKENS", 4096, least=1)
DAYBOOK_LLM_JSON_MODE = env.choice("DAYBOOK_LLM_JSON_MODE", "json_schema", "json_object", "none")
DAYBOOK_LLM_OPTIONS = env.json_object("DAYBOOK_LLM_OPTIONS")

if DAYBOOK_LLM_URL and not DAYBOOK_LLM_MODEL:
    raise ImproperlyConfigured("DAYBOOK_LLM_URL is set, so DAYBOOK_LLM_MODEL must name a model.")
