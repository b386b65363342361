import json

from django_celery_beat.models import IntervalSchedule, PeriodicTask

from config.runtime import database, doctor
from memory.jobs import runner
from memory.jobs.models import JobRun
from tests.support.waiting import wait_until


def has_run(job, status):
    return JobRun.objects.filter(job=job, status=status).exists()


def test_a_scheduled_job_starts_while_another_is_stuck(start_worker):
    assert doctor.check_beat().remedy
    PeriodicTask.objects.create(
        name="soon",
        task="daybook.start",
        args=json.dumps(["trim-index-log"]),
        interval=IntervalSchedule.objects.create(every=1, period=IntervalSchedule.SECONDS),
    )
    with database.connect_directly() as direct, direct.transaction():
        direct.execute("LOCK TABLE django_session")  # Housekeeping waits for this.
        runner.start("housekeeping")
        start_worker(beat=True)
        wait_until(lambda: has_run("housekeeping", "running") and has_run("trim-index-log", "done"))
        assert [finding for finding in doctor.examine() if finding.remedy and finding.part != "Disk"] == []
    wait_until(lambda: has_run("housekeeping", "done"))
