"""These services let a superuser see, schedule and start jobs."""

from dataclasses import dataclass

from django.conf import settings
from django.db import transaction
from django.db.models import QuerySet
from django.utils.translation import gettext as _
from django_celery_beat.models import PeriodicTask

from memory.core.errors import Invalid, NotFound
from memory.core.validators import check_time_zone
from memory.identity import access, audit
from memory.identity.access import Actor
from memory.jobs import records, runner, schedules
from memory.jobs.definitions import Job, jobs
from memory.jobs.models import JobRun


@dataclass(frozen=True)
class JobState:
    name: str
    title: str
    schedule: str | None
    timezone: str | None
    enabled: bool
    last_run: JobRun | None
    failing: int

    @property
    def id(self) -> str:
        return self.name


def list_jobs(actor: Actor) -> list[JobState]:
    access.require_superuser(actor)
    return [get_job(actor, name=name) for name in sorted(jobs)]


def get_job(actor: Actor, *, name: str) -> JobState:
    job = _find(actor, name)
    task = PeriodicTask.objects.filter(name=schedules.schedule_name(job)).select_related("crontab").first()
    cron = task.crontab if task else None
    return JobState(
        name=job.name,
        title=str(job.title),
        schedule=schedules.cron_expression(cron) if cron else job.schedule or None,
        timezone=str(cron.timezone) if cron else None,
        enabled=task.enabled if task else True,
        last_run=list_runs(actor, job=job.name).first(),
        failing=len(records.failing_units(job)),
    )


@transaction.atomic
def set_schedule(
    actor: Actor, *, name: str, schedule: str, timezone: str | None = None, enabled: bool = True
) -> JobState:
    """With no `timezone`, the schedule keeps its own."""
    job = _find(actor, name)
    if not job.schedule:
        raise Invalid("schedule", _("This job runs whenever there is work, so it takes no schedule."))
    schedules.install_schedules()
    before = get_job(actor, name=name)
    task = PeriodicTask.objects.get(name=schedules.schedule_name(job))
    zone = str(task.crontab.timezone) if task.crontab else settings.DAYBOOK_MACHINE_ZONE
    task.crontab = schedules.cron_schedule(schedule, check_time_zone("timezone", timezone) if timezone else zone)
    task.interval, task.enabled = None, enabled
    task.save()
    after = get_job(actor, name=name)
    settings_of = (
        {key: getattr(state, key) for key in ("schedule", "timezone", "enabled")} for state in (before, after)
    )
    audit.record(actor, "job.schedule", actor.user.tenant, job=name, changes=audit.changes_between(*settings_of))
    return after


@transaction.atomic
def run_now(actor: Actor, *, name: str) -> JobState:
    for unit in _find(actor, name).due(True):
        runner.wake(name, unit, forced=True)
    audit.record(actor, "job.run", actor.user.tenant, job=name)
    return get_job(actor, name=name)


def list_runs(actor: Actor, *, job: str = "") -> QuerySet[JobRun]:
    access.require_superuser(actor)
    runs = JobRun.objects.order_by("-created_at", "id")
    return runs.filter(job=job) if job else runs


def _find(actor: Actor, name: str) -> Job:
    access.require_superuser(actor)
    if name not in jobs:
        raise NotFound(_("job"))
    return jobs[name]
