from django.core.exceptions import ImproperlyConfigured

from config.settings import environment as env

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
