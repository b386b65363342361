from datetime import timedelta

import time_machine
from axes.models import AccessAttempt
from django.test import Client
from django.utils import timezone

from memory.jobs.runner import run_to_end
from tests.fixtures.people import PASSWORD, Api, api, person
from tests.support.upgrades import migrate_data


def log_in(username, password="wrong"):
    return Api().post("/auth/token", {"username": username, "password": password}).status_code


def test_a_failed_login_keeps_nothing_that_was_typed(db):
    for _ in range(2):
        Client().post("/admin/login/?next=/admin/search/?q=hunter", {"username": "hunter2", "password": "hunter3"})
        log_in("hunter4")
    assert [attempt.failures_since_start for attempt in AccessAttempt.objects.all()] == [2, 2]
    assert "hunter" not in str(list(AccessAttempt.objects.values()))


def test_erasure_takes_failed_logins_under_every_name_and_lifts_nobody_elses_lockout(owner, teammate, tenant_admin):
    for address in ("old@example.com", "kai@example.com"):
        api(owner).patch("/me", {"email": address})
    for name in ("owner", "OWNER", "old@example.com", "kai@example.com", "Kai@Example.com", *["teammate"] * 5):
        log_in(name)
    assert api(tenant_admin).post(f"/users/{owner.user.id}/erase").status_code == 200
    assert AccessAttempt.objects.count() == 1
    assert log_in("teammate", PASSWORD) == 429


def test_a_login_under_a_name_in_other_letters_lifts_no_lockout(owner):
    twin = person("twin").user  # As a database from before the rule on letter case may hold.
    twin.username, twin.twin_number = "Owner", 1
    twin.save()
    for _ in range(5):
        log_in("owner")
    assert (log_in("Owner", PASSWORD), log_in("owner", PASSWORD)) == (200, 429)


def test_failed_logins_expire_though_nobody_logs_in(db):
    log_in("nobody")
    run_to_end("housekeeping")
    assert AccessAttempt.objects.count() == 1
    with time_machine.travel(timezone.now() + timedelta(minutes=16)):
        run_to_end("housekeeping")
    assert not AccessAttempt.objects.exists()


def test_the_upgrade_forgets_failed_logins_in_plain_text(db):
    AccessAttempt.objects.create(username="kai@example.com", failures_since_start=1)
    migrate_data("memory", "0006_ended_credentials")
    assert not AccessAttempt.objects.exists()
