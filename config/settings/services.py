"""These settings say where Daybook keeps its data and how it reaches its stores. Importing them contacts nothing."""

from contextlib import suppress
from typing import Any
from urllib.parse import urlsplit

import platformdirs
from psycopg import ProgrammingError
from psycopg.conninfo import conninfo_to_dict

from config.runtime.home import Home, default_home
from config.runtime.postgresql.connections import WatchedConnection
from config.runtime.stores import DATABASE_NAME, DATABASE_USER
from config.settings import environment as env


def _connection_parameters(url: str) -> dict[str, Any] | None:
    """libpq reads the URL, so that any address that psql takes works here."""
    with suppress(ProgrammingError):
        if "dbname" in (parameters := conninfo_to_dict(url)):
            return parameters
    return None


DAYBOOK_HOME = env.directory("DAYBOOK_HOME", default_home())
DAYBOOK_CACHE_DIR = env.directory("DAYBOOK_CACHE_DIR", platformdirs.user_cache_path("daybook"))
_home = Home(DAYBOOK_HOME)

SECRET_KEY = env.text("DAYBOOK_SECRET_KEY") or _home.secret_key()

DAYBOOK_WEB_PROCESSES = env.whole("DAYBOOK_WEB_PROCESSES", 1, least=1)
DAYBOOK_WEB_THREADS = env.whole("DAYBOOK_WEB_THREADS", 8, least=1)
DAYBOOK_WORKER_THREADS = env.whole("DAYBOOK_WORKER_THREADS", 4, least=1)

_external: dict[str, Any] = env.parsed(
    "DATABASE_URL", {}, _connection_parameters, must_be="a PostgreSQL database, like postgres://user:password@host/name"
)
_A_VALKEY = "a Valkey or Redis server, like redis://host:6379/0"
_broker_url = env.matching("CELERY_BROKER_URL", r"(rediss?|redis\+socket)://.+", must_be=_A_VALKEY)
DAYBOOK_EMBEDDED_STORES = [name for name, given in (("postgres", _external), ("valkey", _broker_url)) if not given]

_embedded = {"dbname": DATABASE_NAME, "user": DATABASE_USER, "host": str(_home.postgres_socket_dir), "port": 5432}
_connection = _external or _embedded
_pool = {
    "connection_class": WatchedConnection,
    "min_size": 1,
    "max_size": max(2 * DAYBOOK_WEB_THREADS, 3 * DAYBOOK_WORKER_THREADS) + 20,
    "max_idle": 10,
    # This limits one attempt; the backend makes several.
    "timeout": 0.3,
    # The pool never backs off for long from a database that is restarting.
    "reconnect_timeout": 3,
}
DATABASES = {
    "default": {
        "ENGINE": "config.runtime.postgresql",
        "NAME": _connection.pop("dbname"),
        **{name.upper(): _connection.pop(name, "") for name in ("user", "password", "host", "port")},
        "OPTIONS": {"connect_timeout": 5, "prepare_threshold": 2, **_connection, "pool": _pool},
    }
}

CELERY_BROKER_URL = _broker_url or f"redis+socket://{_home.valkey_socket}"
if CELERY_BROKER_URL.startswith("rediss://"):
    CELERY_BROKER_USE_SSL = {"ssl_cert_reqs": "required"}  # Left to itself, Celery accepts any certificate.
CELERY_BROKER_CONNECTION_RETRY_ON_STARTUP = True
CELERY_BROKER_CONNECTION_MAX_RETRIES = None
# A request sends a message too, and must not wait for a broker that hangs.
CELERY_BROKER_TRANSPORT_OPTIONS = {"socket_timeout": 1, "socket_connect_timeout": 1, "max_retries": 0}
CELERY_BEAT_SCHEDULER = "config.runtime.beat:Scheduler"
CELERY_TASK_IGNORE_RESULT = True
CELERY_WORKER_CANCEL_LONG_RUNNING_TASKS_ON_CONNECTION_LOSS = True

# Celery and redis-py spell a socket's URL differently.
DAYBOOK_VALKEY_URL = env.matching("DAYBOOK_VALKEY_URL", r"(rediss?|unix)://.+", must_be=_A_VALKEY) or (
    CELERY_BROKER_URL.replace("redis+socket://", "unix://").replace("virtual_host=", "db=")
)
CACHES = {
    "default": {
        "BACKEND": "django.core.cache.backends.redis.RedisCache",
        "LOCATION": DAYBOOK_VALKEY_URL,
        "KEY_PREFIX": "daybook",
    }
}

ALLOWED_HOSTS = ["localhost", "127.0.0.1", "[::1]", *env.text("DAYBOOK_ALLOWED_HOSTS").replace(",", " ").split()]

# The address that people use, when a proxy stands in front.
DAYBOOK_PUBLIC_URL = env.matching(
    "DAYBOOK_PUBLIC_URL", r"https?://[\w.-]+(:\d+)?/*", must_be="an address with no path, like https://example.com"
).rstrip("/")
if DAYBOOK_PUBLIC_URL:
    _public = urlsplit(DAYBOOK_PUBLIC_URL)
    ALLOWED_HOSTS.append(_public.netloc.partition(":")[0])
    CSRF_TRUSTED_ORIGINS = [f"{_public.scheme}://{_public.netloc.lower()}"]
    if _public.scheme == "https":
        SECURE_PROXY_SSL_HEADER = ("HTTP_X_FORWARDED_PROTO", "https")
        SECURE_SSL_REDIRECT = SESSION_COOKIE_SECURE = CSRF_COOKIE_SECURE = SECURE_HSTS_INCLUDE_SUBDOMAINS = True
        SECURE_SSL_HOST = _public.netloc
        SECURE_REDIRECT_EXEMPT = [r"^(healthz|metrics)$"]
        SECURE_HSTS_SECONDS = 365 * 24 * 3600
        SILENCED_SYSTEM_CHECKS = [
            "security.W021",  # Joining browsers' preload list is for a domain's owner to decide, and hard to undo.
            "oauth2_provider.W008",  # Registration allows http redirects only to loopback, for desktop clients.
        ]

# WhiteNoise serves the files from where they are installed, so there is no collectstatic step.
STATIC_URL = "/static/"
WHITENOISE_USE_FINDERS = True
WHITENOISE_AUTOREFRESH = False
