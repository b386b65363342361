"""Where Daybook keeps its data and how it reaches its stores. Importing this starts and contacts nothing."""

from pathlib import Path

import platformdirs

from config.runtime.home import Home, default_home
from config.runtime.stores import DATABASE_NAME, DATABASE_USER
from config.settings.environment import env


def _directory(name: str, default: Path) -> Path:
    return Path(env.str(name, default="") or default).expanduser().resolve()


DAYBOOK_HOME = _directory("DAYBOOK_HOME", default_home())
DAYBOOK_CACHE_DIR = _directory("DAYBOOK_CACHE_DIR", platformdirs.user_cache_path("daybook"))
_home = Home(DAYBOOK_HOME)

SECRET_KEY = env.str("DAYBOOK_SECRET_KEY", default="") or _home.secret_key()
MEDIA_ROOT = _home.media

DAYBOOK_WEB_THREADS = env.int("DAYBOOK_WEB_THREADS", default=8)
DAYBOOK_WORKER_THREADS = env.int("DAYBOOK_WORKER_THREADS", default=4)

_database_url = env.str("DATABASE_URL", default="")
_broker_url = env.str("CELERY_BROKER_URL", default="")
DAYBOOK_EMBEDDED_STORES = [name for name, url in (("postgres", _database_url), ("valkey", _broker_url)) if not url]

_database = (
    env.db_url_config(_database_url)
    if _database_url
    else {"NAME": DATABASE_NAME, "USER": DATABASE_USER, "HOST": str(_home.postgres_socket_dir), "PORT": 5432}
)
_pool = {
    "min_size": 1,
    "max_size": max(DAYBOOK_WEB_THREADS, DAYBOOK_WORKER_THREADS) + 16,
    "max_idle": 60,
    # An outage gets a prompt 503, and the pool never backs off for long from a database that is restarting.
    "timeout": 5,
    "reconnect_timeout": 3,
}
DATABASES = {
    "default": {
        **_database,
        "ENGINE": "django.db.backends.postgresql",
        "CONN_HEALTH_CHECKS": True,
        "OPTIONS": {"connect_timeout": 5, **_database.get("OPTIONS", {}), "pool": _pool},
    }
}

CELERY_BROKER_URL = _broker_url or f"redis+socket://{_home.valkey_socket}"
CELERY_BROKER_CONNECTION_RETRY_ON_STARTUP = True
CELERY_BROKER_CONNECTION_MAX_RETRIES = None
CELERY_BEAT_SCHEDULER = "django_celery_beat.schedulers:DatabaseScheduler"
CELERY_TASK_IGNORE_RESULT = True
CELERY_WORKER_HIJACK_ROOT_LOGGER = False
CELERY_WORKER_REDIRECT_STDOUTS = False

# Celery and redis-py spell a socket's URL differently.
DAYBOOK_VALKEY_URL = env.str("DAYBOOK_VALKEY_URL", default="") or (
    CELERY_BROKER_URL.replace("redis+socket://", "unix://").replace("virtual_host=", "db=")
)
CACHES = {
    "default": {
        "BACKEND": "django.core.cache.backends.redis.RedisCache",
        "LOCATION": DAYBOOK_VALKEY_URL,
        "KEY_PREFIX": "daybook",
    }
}

ALLOWED_HOSTS = ["localhost", "127.0.0.1", "[::1]", *env.list("DAYBOOK_ALLOWED_HOSTS", default=[])]
CSRF_TRUSTED_ORIGINS = env.list("DAYBOOK_CSRF_TRUSTED_ORIGINS", default=[])

# WhiteNoise serves the files from where they are installed, so there is no collectstatic step.
STATIC_URL = "/static/"
WHITENOISE_USE_FINDERS = True
WHITENOISE_AUTOREFRESH = False

DAYBOOK_LOG_LEVEL = env.str("DAYBOOK_LOG_LEVEL", default="WARNING").upper()
LOGGING = {
    "version": 1,
    "disable_existing_loggers": False,
    "formatters": {"text": {"format": "%(asctime)s %(levelname)s %(name)s %(message)s"}},
    "handlers": {"console": {"class": "logging.StreamHandler", "formatter": "text"}},
    "root": {"handlers": ["console"], "level": DAYBOOK_LOG_LEVEL},
    "loggers": {
        "django": {"handlers": [], "level": DAYBOOK_LOG_LEVEL},
        # A 4xx is the caller's business.
        "django.request": {"level": "ERROR"},
    },
}
