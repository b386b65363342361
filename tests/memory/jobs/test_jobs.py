from concurrent.futures import ThreadPoolExecutor
from datetime import timedelta

import pytest
import time_machine
from django.db import connection
from django.utils import timezone
from django_celery_beat.models import PeriodicTask

from memory.core.errors import Unavailable
from memory.core.sql import lease
from memory.jobs import runner
from memory.jobs.definitions import Job, jobs
from memory.jobs.models import JobRun
from memory.jobs.schedules import install_schedules
from tests.fixtures.people import api, pages
from tests.support.waiting import wait_until


@pytest.fixture
def steps(db, monkeypatch):
    """What the job "scripted" does on each slice: return a value, or raise."""
    script = []

    def work(run):
        run.counts["slices"] += 1
        if isinstance(step := script.pop(0), Exception):
            raise step
        return step

    monkeypatch.setitem(jobs, "scripted", Job("scripted", "Scripted", work))
    return script


def runs():
    return list(JobRun.objects.order_by("created_at").values_list("status", "attempt", "retry"))


def test_a_job_runs_in_slices_to_its_end(steps):
    steps += [True, True, False]
    assert runner.run_to_end("scripted") == {"slices": 3}


def test_slices_that_go_well_share_a_record_for_a_while(steps):
    steps += [False, False, Unavailable("The model is down."), False, False, False]
    for minutes in (0, 1, 2, 3, 4, 20):
        with time_machine.travel(timezone.now() + timedelta(minutes=minutes)):
            runner.work("scripted", "")
    assert runs() == [("failed", 1, False), ("done", 2, False), ("done", 1, False), ("done", 1, False)]
    assert [run.counts["slices"] for run in JobRun.objects.order_by("created_at")] == [3, 1, 1, 1]


def test_a_failure_is_counted_and_retried_after_a_pause(steps):
    steps += [Unavailable("The model is down."), False]
    runner.work("scripted", "")
    runner.work("scripted", "")
    assert runs() == [("failed", 1, True)]
    with time_machine.travel(timezone.now() + timedelta(seconds=3)):
        runner.work("scripted", "")
    assert runs() == [("failed", 1, False), ("done", 2, False)]


def test_a_run_never_shows_the_text_of_an_unexpected_error(steps):
    steps.append(ValueError("what a user said"))
    with pytest.raises(ValueError, match="what a user said"):
        runner.work("scripted", "")
    assert JobRun.objects.get().error == "ValueError"


def test_a_killed_run_is_taken_over(steps):
    JobRun.objects.create(job="scripted", unit="")
    steps.append(False)
    runner.work("scripted", "")
    assert runs() == [("failed", 1, False), ("done", 2, False)]


def test_a_lease_has_one_holder(db):
    def try_elsewhere():
        with lease("name") as held:
            pass
        connection.close()
        return held

    with ThreadPoolExecutor(1) as pool:
        with lease("name"):
            assert not pool.submit(try_elsewhere).result()
        assert pool.submit(try_elsewhere).result()


def test_a_changed_schedule_stays_changed(superuser, tenant_admin):
    install_schedules()
    assert api(tenant_admin).patch("/jobs/housekeeping", {"schedule": "5 1 * * *"}).status_code == 403
    for bad in ("soon", "99 * * * *", "0 0 31 2 *"):
        assert api(superuser).patch("/jobs/housekeeping", {"schedule": bad}).status_code == 400
    pages(superuser).post("/admin/jobs/housekeeping/", {"schedule": "5 1 * * *", "timezone": "Asia/Tokyo"})
    install_schedules()
    task = PeriodicTask.objects.get(name="memory-housekeeping")
    assert (task.crontab.hour, str(task.crontab.timezone), task.enabled) == ("1", "Asia/Tokyo", False)


def test_run_now_reaches_a_worker(worker, superuser):
    pages(superuser).post("/admin/jobs/", {"run": "housekeeping"})
    wait_until(lambda: JobRun.objects.filter(job="housekeeping", status="done").exists())
    assert "Done" in pages(superuser).get("/admin/memory/jobrun/?job=housekeeping").text
