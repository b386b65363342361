from django.core.exceptions import ImproperlyConfigured

from config.settings.environment import env

DAYBOOK_LLM_URL = env.str("DAYBOOK_LLM_URL", default="")
DAYBOOK_LLM_MODEL = env.str("DAYBOOK_LLM_MODEL", default="")
DAYBOOK_LLM_KEY = env.str("DAYBOOK_LLM_KEY", default="")
DAYBOOK_LLM_TIMEOUT_SECONDS = env.float("DAYBOOK_LLM_TIMEOUT_SECONDS", default=60)
DAYBOOK_LLM_ATTEMPTS = env.int("DAYBOOK_LLM_ATTEMPTS", default=3)
DAYBOOK_LLM_RETRY_SECONDS = env.float("DAYBOOK_LLM_RETRY_SECONDS", default=0.5)
DAYBOOK_LLM_DAILY_CAP = env.int("DAYBOOK_LLM_DAILY_CAP", default=5000)
DAYBOOK_LLM_MAX_TOKENS = env.int("DAYBOOK_LLM_MAX_TOKENS", default=4096)
DAYBOOK_LLM_JSON_MODE = env.str("DAYBOOK_LLM_JSON_MODE", default="json_schema")
DAYBOOK_LLM_OPTIONS = env.json("DAYBOOK_LLM_OPTIONS", default={})

if DAYBOOK_LLM_URL and not DAYBOOK_LLM_URL.startswith(("http://", "https://")):
    raise ImproperlyConfigured("DAYBOOK_LLM_URL must be an address such as http://localhost:11434/v1.")
if DAYBOOK_LLM_URL and not DAYBOOK_LLM_MODEL:
    raise ImproperlyConfigured("DAYBOOK_LLM_URL is set, so DAYBOOK_LLM_MODEL must name a model.")
if DAYBOOK_LLM_JSON_MODE not in ("json_schema", "json_object", "none"):
    raise ImproperlyConfigured("DAYBOOK_LLM_JSON_MODE must be json_schema, json_object or none.")
