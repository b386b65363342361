from importlib import import_module

from django.apps import apps
from django.db.migrations import RunPython


def migrate_data(app, name):
    """Runs a migration's Python steps on rows that the test has put into the shape in which a release left them."""
    for operation in import_module(f"{app}.migrations.{name}").Migration.operations:
        if isinstance(operation, RunPython):
            operation.code(apps, None)
