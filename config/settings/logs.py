from config.settings import environment as env

DAYBOOK_LOG_FORMAT = env.choice("DAYBOOK_LOG_FORMAT", "text", "json")
DAYBOOK_LOG_LEVEL = env.choice("DAYBOOK_LOG_LEVEL", "warning", "error", "info", "debug").upper()
LOGGING_CONFIG = "config.runtime.logs.configure"
LOGGING = {
    "version": 1,
    "disable_existing_loggers": False,
    "formatters": {
        "text": {"()": "config.runtime.logs.TextFormatter"},
        "json": {"()": "config.runtime.logs.JsonFormatter"},
    },
    "handlers": {"console": {"class": "logging.StreamHandler", "formatter": DAYBOOK_LOG_FORMAT}},
    "root": {"handlers": ["console"], "level": DAYBOOK_LOG_LEVEL},
    "loggers": {
        # These come with handlers of their own, which would bypass our formatters.
        "django": {"handlers": [], "level": DAYBOOK_LOG_LEVEL},
        "_granian": {"handlers": [], "propagate": True},
        # A 4xx is the caller's business, and so is a wrong password.
        "django.request": {"level": "ERROR"},
        "axes": {"level": "ERROR"},
        "daybook.requests": {"level": "INFO" if DAYBOOK_LOG_FORMAT == "json" else DAYBOOK_LOG_LEVEL},
    },
}
