"""Puts Daybook together: settings, URLs, the Celery app, the command line and the embedded services."""

from config.celery import app as celery_app

__all__ = ["celery_app"]
