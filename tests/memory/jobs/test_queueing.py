"""Which slice a worker takes next, and what outlives Valkey. The broker is a list here, so that order is exact."""

from collections import Counter, deque
from datetime import timedelta

import pytest
from django.utils import timezone
from django_celery_beat.models import PeriodicTask

from memory.identity.spaces.services import create_space
from memory.jobs import runner
from memory.jobs.definitions import Job, jobs
from memory.jobs.models import JobRun
from memory.jobs.schedules import install_schedules
from tests.fixtures.people import person


@pytest.fixture
def broker(transactional_db, monkeypatch):
    messages = deque()
    monkeypatch.setattr(runner.serve, "apply_async", lambda arguments, retry: messages.append(arguments))
    return messages


@pytest.fixture
def served(monkeypatch):
    """The units of the jobs "long" and "nightly", as they get slices. Each unit of a run takes two."""
    units = []

    def work(run):
        units.append(run.unit)
        run.counts["slices"] += 1
        return Counter(units)[run.unit] % 2 == 1

    monkeypatch.setitem(jobs, "long", Job("long", "Long", work, due=lambda forced: []))
    monkeypatch.setitem(jobs, "nightly", Job("nightly", "Nightly", work, schedule="0 4 * * *"))
    return units


def drain(broker):
    while broker:
        runner.serve(*broker.popleft())


def test_a_tenant_with_many_units_gets_no_more_slices_than_one_with_few(broker, served):
    busy, quiet = person("ana", tenant="busy"), person("bo", tenant="quiet")
    many = [str(create_space(busy, name=f"Team {number}").id) for number in range(6)]
    few = str(quiet.user.personal_space_id)
    for unit in (*many, few):
        runner.wake("long", unit)
    drain(broker)
    assert served == [many[0], few, many[1], few, *many[2:], *many]


def test_wake_ups_of_a_waiting_unit_become_one_slice(broker, served):
    for _ in range(3):
        runner.wake("long")
    assert len(broker) == 1
    drain(broker)
    assert served == ["", ""]


@pytest.mark.parametrize("slices_before", [0, 1])
def test_a_scheduled_run_outlives_valkey(broker, served, valkey, slices_before):
    runner.start("nightly")
    for _ in range(slices_before):
        runner.serve(*broker.popleft())
    broker.clear()
    valkey.flushall()
    for _ in range(2):
        runner.sweep()
        drain(broker)
    assert served == ["", ""]
    assert list(JobRun.objects.values_list("status", "attempt", "counts")) == [("done", 1, {"slices": 2})]


@pytest.mark.parametrize(("age", "slices"), [(timedelta(minutes=5), 2), (timedelta(days=20), 0)])
def test_a_start_that_no_worker_got_is_made_up_for_once(broker, served, age, slices):
    install_schedules()
    PeriodicTask.objects.filter(name__in=["memory-nightly", "memory-dream"]).update(last_run_at=timezone.now() - age)
    for _ in range(2):
        runner.sweep()
        drain(broker)
    assert len(served) == slices
    assert JobRun.objects.filter(job="dream").count() == bool(slices)  # It had nothing to do.
