"""The machine's time zone, and schedules on a machine that is off at night. A real server is in test_telemetry.py."""

from datetime import UTC, datetime
from io import StringIO

import pytest
from celery.utils.imports import symbol_by_name
from django.core.management import call_command
from django_celery_beat.models import PeriodicTask

from config.celery import app
from memory.identity.bootstrap import create_first_admin
from memory.identity.models import User
from memory.jobs import schedules, services

NIGHTLY = {"memory-cleanup", "memory-lifecycle", "memory-housekeeping", "memory-erase-leavers", "memory-trim-index-log"}


def zone_of(job):
    return str(PeriodicTask.objects.get(name=f"memory-{job}").crontab.timezone)


@pytest.mark.parametrize(("zone", "chosen"), [("Asia/Shanghai", True), ("UTC", False)])
def test_the_first_admin_takes_the_machine_s_zone(db, settings, zone, chosen):
    settings.DAYBOOK_MACHINE_ZONE = zone
    create_first_admin()
    assert User.objects.values_list("timezone", "timezone_chosen").get() == (zone, chosen)


@pytest.mark.parametrize(("flags", "expected"), [([], ("Asia/Tokyo", False)), (["--timezone=UTC"], ("UTC", True))])
def test_only_a_zone_given_to_user_add_counts_as_chosen(db, settings, monkeypatch, flags, expected):
    settings.DAYBOOK_MACHINE_ZONE = "Asia/Tokyo"
    monkeypatch.setattr("sys.stdin", StringIO("a long password"))
    call_command("user", "add", "mei", "--tenant=shop", "--password-stdin", *flags)
    assert User.objects.values_list("timezone", "timezone_chosen").get() == expected


def test_schedules_follow_the_machine_unless_someone_changed_them(superuser, settings):
    schedules.install_schedules()
    PeriodicTask.objects.update(description="")  # As the release left them.
    services.set_schedule(superuser, name="housekeeping", schedule="30 4 * * *", timezone="UTC")
    PeriodicTask.objects.filter(name="memory-dream").update(crontab=schedules.cron_schedule("5 * * * *", "UTC"))
    for zone in ("Asia/Shanghai", "Europe/Paris"):
        settings.DAYBOOK_MACHINE_ZONE = zone
        schedules.install_schedules()
        assert [zone_of(job) for job in ("cleanup", "lifecycle", "housekeeping", "dream")] == [zone, zone, "UTC", "UTC"]


@pytest.mark.parametrize("zone", ["UTC", "Asia/Shanghai", "America/Los_Angeles"])
def test_a_machine_that_is_never_on_at_night_runs_each_nightly_job_once_a_day(
    transactional_db, settings, time_machine, zone
):
    settings.DAYBOOK_MACHINE_ZONE = zone

    def start_beat(day, hour):
        time_machine.move_to(datetime(2027, 3, day, hour, tzinfo=UTC))
        schedules.install_schedules()
        beat = symbol_by_name(settings.CELERY_BEAT_SCHEDULER)(app=app, lazy=True)
        beat._finalize.cancel()
        due = {name for name, entry in beat.schedule.items() if entry.is_due().is_due}
        for name in due:
            beat.reserve(beat.schedule[name])
        beat.sync()
        return due & NIGHTLY

    assert start_beat(1, 16) == set()
    assert start_beat(2, 16) == NIGHTLY  # None has ever run.
    assert start_beat(2, 17) == set()
    assert start_beat(6, 16) == NIGHTLY
