from datetime import timedelta
from pathlib import Path

import django_stubs_ext
from django.templatetags.static import static
from django.utils.functional import lazy

from config.settings import environment as env

django_stubs_ext.monkeypatch()

DAYBOOK_MAX_TEXT_BYTES = env.whole("DAYBOOK_MAX_TEXT_BYTES", 1024 * 1024, least=1)
DAYBOOK_MAX_REQUEST_BYTES = env.whole("DAYBOOK_MAX_REQUEST_BYTES", 10 * 1024 * 1024, least=1)
DAYBOOK_MAX_QUERY_CHARACTERS = env.whole("DAYBOOK_MAX_QUERY_CHARACTERS", 8000, least=1)
_RATE = r"\d+/(s|sec|second|m|min|minute|h|hour|d|day)"
DAYBOOK_RATE_LIMIT = env.matching("DAYBOOK_RATE_LIMIT", _RATE, must_be="a rate such as 6000/min") or "6000/min"
DAYBOOK_LOCKOUT_FAILURES = env.whole("DAYBOOK_LOCKOUT_FAILURES", 5, least=1)
DAYBOOK_LOCKOUT_MINUTES = env.whole("DAYBOOK_LOCKOUT_MINUTES", 15, least=1)
DAYBOOK_METRICS_TOKEN = env.text("DAYBOOK_METRICS_TOKEN")
DATA_UPLOAD_MAX_MEMORY_SIZE = DAYBOOK_MAX_REQUEST_BYTES

INSTALLED_APPS = [
    "config",
    "memory",
    "reflection",
    "contexts",
    "unfold.apps.BasicAppConfig",
    "django.contrib.admin.apps.SimpleAdminConfig",
    "django.contrib.auth",
    "django.contrib.contenttypes",
    "django.contrib.humanize",
    "django.contrib.messages",
    "django.contrib.postgres",
    "django.contrib.sessions",
    "django.contrib.staticfiles",
    "axes",
    "django_celery_beat",
    "oauth2_provider",
    "rest_framework",
    "drf_spectacular",
    "drf_spectacular_sidecar",
]
MIDDLEWARE = [
    "config.middleware.observe_requests",
    "django.middleware.security.SecurityMiddleware",
    "whitenoise.middleware.WhiteNoiseMiddleware",
    "memory.admin.base.middleware.content_security_policy",
    "django.contrib.sessions.middleware.SessionMiddleware",
    "django.middleware.common.CommonMiddleware",
    "django.middleware.csrf.CsrfViewMiddleware",
    "django.contrib.auth.middleware.AuthenticationMiddleware",
    "memory.admin.base.middleware.PageLocaleMiddleware",
    "config.middleware.admit_visitors",
    "django.contrib.messages.middleware.MessageMiddleware",
    "django.middleware.clickjacking.XFrameOptionsMiddleware",
    "axes.middleware.AxesMiddleware",
]
ROOT_URLCONF = "config.urls"
DEFAULT_AUTO_FIELD = "django.db.models.BigAutoField"

_CONFIG = Path(__file__).resolve().parent.parent
TEMPLATES = [
    {
        "BACKEND": "django.template.backends.django.DjangoTemplates",
        # A wheel carries the templates inside `config`, where they are found as that app's.
        "DIRS": [] if (_CONFIG / "templates").exists() else [_CONFIG.parent / "templates"],
        "APP_DIRS": True,
        "OPTIONS": {
            "context_processors": [
                "django.template.context_processors.request",
                "django.contrib.auth.context_processors.auth",
                "django.contrib.messages.context_processors.messages",
            ],
            "libraries": {"entities": "reflection.admin.entities.filters"},
            "builtins": ["memory.admin.base.template_tags"],
        },
    }
]

USE_TZ = True
TIME_ZONE = "UTC"
LANGUAGE_CODE = "en"
LANGUAGES = [("en", "English"), ("zh-hans", "简体中文"), ("ja", "日本語")]
LOCALE_PATHS = [_CONFIG / "locale"]

AUTH_USER_MODEL = "memory.User"
AUTHENTICATION_BACKENDS = ["axes.backends.AxesStandaloneBackend", "django.contrib.auth.backends.ModelBackend"]
AUTH_PASSWORD_VALIDATORS = [
    {"NAME": "django.contrib.auth.password_validation.MinimumLengthValidator"},
    {"NAME": "django.contrib.auth.password_validation.CommonPasswordValidator"},
]
CSRF_FAILURE_VIEW = "memory.admin.base.csrf.csrf_failure"
LOGIN_URL = "admin:login"
LOGIN_REDIRECT_URL = "admin:index"
SIMPLE_JWT = {
    "ACCESS_TOKEN_LIFETIME": timedelta(hours=1),
    "REFRESH_TOKEN_LIFETIME": timedelta(days=14),
    "CHECK_REVOKE_TOKEN": True,
}

# By name and address together: by name alone anyone could lock a colleague out, and by address one typo an office.
AXES_LOCKOUT_PARAMETERS = [["username", "ip_address"]]
AXES_FAILURE_LIMIT = DAYBOOK_LOCKOUT_FAILURES
AXES_COOLOFF_TIME = timedelta(minutes=DAYBOOK_LOCKOUT_MINUTES)
AXES_RESET_ON_SUCCESS = True
AXES_RESET_COOL_OFF_ON_FAILURE_DURING_LOCKOUT = False
AXES_LOCKOUT_CALLABLE = "memory.admin.identity.sign_in.lockout_response"
AXES_USERNAME_CALLABLE = "memory.identity.people.failed_logins.digest_of_typed_name"
AXES_DISABLE_ACCESS_LOG = True
AXES_VERBOSE = False

REST_FRAMEWORK = {
    "DEFAULT_AUTHENTICATION_CLASSES": [],
    "DEFAULT_RENDERER_CLASSES": ["rest_framework.renderers.JSONRenderer"],
    "DEFAULT_SCHEMA_CLASS": "memory.api.base.schema.OperationSchema",
}
SPECTACULAR_SETTINGS = {
    "TITLE": "Daybook",
    "DESCRIPTION": "A self-hosted memory server for AI agents.",
    "VERSION": "1",
    "OAS_VERSION": "3.1.0",  # Its schemas are JSON Schema, which the MCP tools declare.
    "SERVE_INCLUDE_SCHEMA": False,
    "SWAGGER_UI_DIST": "SIDECAR",
    "SWAGGER_UI_FAVICON_HREF": "SIDECAR",
    "SWAGGER_UI_SETTINGS": {"validatorUrl": None},
    "POSTPROCESSING_HOOKS": [],
    "PREPROCESSING_HOOKS": ["memory.api.base.schema.only_version_one"],
    "APPEND_COMPONENTS": {
        "securitySchemes": {"bearer": {"type": "http", "scheme": "bearer", "description": "An agent key or a JWT."}}
    },
}

_static = lazy(static, str)
UNFOLD = {
    "SITE_TITLE": "Daybook",
    "SITE_HEADER": "Daybook",
    "SITE_SYMBOL": "bookmark",
    "SITE_URL": None,
    "SITE_FAVICONS": [{"rel": "icon", "type": "image/svg+xml", "href": _static("daybook/icon.svg")}],
    "STYLES": [_static("daybook/daybook.css")],
    "SIDEBAR": {"navigation": "config.admin.sidebar.sidebar"},
    "ACCOUNT": {"navigation": "memory.admin.identity.people.account_links"},
    "COLORS": {
        "primary": {
            "50": "#eef2ff",
            "100": "#e0e7ff",
            "200": "#c7d2fe",
            "300": "#a5b4fc",
            "400": "#a0a8fa",
            "500": "#818cf8",
            "600": "#4f46e5",
            "700": "#4338ca",
            "800": "#3730a3",
            "900": "#312e81",
            "950": "#1e1b4b",
        }
    },
}
