import json

from django_celery_beat.models import IntervalSchedule, PeriodicTask

from config.celery import app
from config.runtime import database, doctor
from memory.jobs.models import JobRun
from tests.support.waiting import wait_until


def test_a_scheduled_job_starts_while_another_is_stuck(start_worker):
    assert doctor.check_beat().remedy
    PeriodicTask.objects.create(
        name="soon",
        task="daybook.work",
        args=json.dumps(["housekeeping", "scheduled"]),
        interval=IntervalSchedule.objects.create(every=1, period=IntervalSchedule.SECONDS),
    )
    with database.connect_directly() as direct, direct.transaction():
        direct.execute("LOCK TABLE django_session")  # Housekeeping waits for this.
        app.send_task("daybook.work", ["housekeeping", "stuck"])
        start_worker(beat=True)
        wait_until(lambda: JobRun.objects.filter(unit__in=["stuck", "scheduled"], finished_at=None).count() == 2)
        assert [finding for finding in doctor.examine() if finding.remedy and finding.part != "Disk"] == []
    wait_until(lambda: JobRun.objects.filter(unit="stuck", status=JobRun.Status.DONE).exists())
