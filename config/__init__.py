"""This package puts Daybook together: settings, URLs, the Celery app, the command line and the embedded services."""

import os

os.environ.setdefault("DJANGO_SETTINGS_MODULE", "config.settings")
