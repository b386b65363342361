from django.db.models import QuerySet
from django_celery_beat.models import PeriodicTask
from django_celery_beat.schedulers import DatabaseScheduler


class Scheduler(DatabaseScheduler):
    def enabled_models_qs(self) -> QuerySet[PeriodicTask]:
        """Returns all schedules, so that one that came due while the machine was off is sent as soon as it is back.

        The library leaves out those more than two hours from now, so a laptop would never run a nightly job.
        """
        enabled: QuerySet[PeriodicTask] = PeriodicTask.objects.enabled()
        return enabled
