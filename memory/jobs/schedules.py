import json
from collections.abc import Iterator
from datetime import timedelta

from celery.schedules import ParseException, crontab
from django.conf import settings
from django.db import transaction
from django.utils import timezone
from django.utils.translation import gettext as _
from django_celery_beat.models import CrontabSchedule, IntervalSchedule, PeriodicTask, PeriodicTasks

from memory.core.errors import Invalid
from memory.core.sql import lease
from memory.identity.models import AuditEvent
from memory.jobs.definitions import Job, jobs
from memory.jobs.models import JobRun

SWEEP_SECONDS = 10
INSTALLED_FOR = "Installed for the time zone "
# This must be shorter than job runs are kept, or a run that was deleted would look missed.
MISSED_WITHIN = timedelta(days=13)
CRON_FIELDS = ("minute", "hour", "day_of_month", "month_of_year", "day_of_week")


def install_schedules() -> None:
    """Adds the schedules that are missing, and keeps them in the machine's zone. It leaves any that staff changed."""
    zone = settings.DAYBOOK_MACHINE_ZONE
    with lease("install-schedules", wait=True), transaction.atomic():
        installed = {task.name: task for task in PeriodicTask.objects.select_related("crontab")}
        if "memory-sweep" not in installed:
            interval = IntervalSchedule.objects.create(every=SWEEP_SECONDS, period=IntervalSchedule.SECONDS)
            PeriodicTask.objects.create(
                name="memory-sweep", task="daybook.sweep", interval=interval, expire_seconds=SWEEP_SECONDS
            )
        for job in scheduled_jobs():
            if (task := installed.get(schedule_name(job))) is None:
                PeriodicTask.objects.create(
                    name=schedule_name(job), task="daybook.start", args=json.dumps([job.name]), **_default(job, zone)
                )
            elif _installed_zone(task) != zone and _is_as_installed(task, job):
                # This avoids `save`, since beat counts a first run from `date_changed` and would forget an overdue one.
                PeriodicTask.objects.filter(id=task.id).update(**_default(job, zone))
                PeriodicTasks.update_changed()


def _default(job: Job, zone: str) -> dict[str, object]:
    return {"crontab": cron_schedule(job.schedule, zone), "description": INSTALLED_FOR + zone}


def _installed_zone(task: PeriodicTask) -> str:
    return task.description.removeprefix(INSTALLED_FOR) or "UTC"


def _is_as_installed(task: PeriodicTask, job: Job) -> bool:
    """Only the audit log shows that someone chose the very values that the schedule was installed with."""
    return (
        task.crontab is not None
        and (cron_expression(task.crontab), str(task.crontab.timezone)) == (job.schedule, _installed_zone(task))
        and not AuditEvent.objects.filter(action="job.schedule", details__job=job.name).exists()
    )


def missed() -> Iterator[Job]:
    """Yields the jobs that beat sent lately, and whose message no worker got."""
    now = timezone.now()
    recent = PeriodicTask.objects.filter(last_run_at__range=(now - MISSED_WITHIN, now - timedelta(minutes=1)))
    sent = dict(recent.filter(enabled=True).values_list("name", "last_run_at"))
    for job in scheduled_jobs():
        at = sent.get(schedule_name(job))
        if at and not JobRun.objects.filter(job=job.name, created_at__gte=at).exists():
            yield job


def scheduled_jobs() -> Iterator[Job]:
    return (job for job in jobs.values() if job.schedule)


def schedule_name(job: Job) -> str:
    return f"memory-{job.name}"


def cron_schedule(expression: str, zone: str) -> CrontabSchedule:
    try:
        fields = dict(zip(CRON_FIELDS, expression.split(), strict=True))
        crontab(**fields).remaining_estimate(crontab().now())
    except (ValueError, ParseException, RuntimeError):
        raise Invalid("schedule", _('Write five cron fields, such as "0 4 * * *" for 04:00 every day.')) from None
    existing = CrontabSchedule.objects.filter(**fields, timezone=zone).first()
    return existing or CrontabSchedule.objects.create(**fields, timezone=zone)


def cron_expression(schedule: CrontabSchedule) -> str:
    return " ".join(getattr(schedule, field) for field in CRON_FIELDS)
