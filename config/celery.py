import sys

from celery import Celery, signals

# Celery puts the working directory first on the import path, where any `config` or `memory` would shadow ours.
_import_path = sys.path.copy()
app = Celery("daybook")
sys.path[:] = _import_path
app.config_from_object("django.conf:settings", namespace="CELERY")
# Threads other than the importing one would otherwise send tasks through a blank app.
app.set_default()


@signals.setup_logging.connect
def _leave_logging_to_django(**_: object) -> None:
    """With any receiver, Celery adds no handlers of its own, which would print exceptions whole."""
