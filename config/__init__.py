"""Puts Daybook together: settings, URLs, the Celery app, the command line and the embedded services."""
