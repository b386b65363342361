from importlib import import_module

from django.apps import AppConfig


class DaybookConfig(AppConfig):
    name = "config"

    def ready(self) -> None:
        # Here and not in config/__init__.py, so that the small supervising processes stay small.
        import_module("config.celery")
