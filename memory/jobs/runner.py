"""Runs jobs: on a worker when woken, or in this process to their end."""

import logging
from collections import Counter
from datetime import timedelta
from functools import partial

from celery import shared_task
from django.core.cache import cache
from django.db import transaction
from django.utils import timezone
from kombu.exceptions import OperationalError
from redis import RedisError

from memory.errors import DaybookError
from memory.jobs.definitions import Job, Run, jobs
from memory.jobs.lease import lease
from memory.jobs.models import JobRun

logger = logging.getLogger(__name__)

LONGEST_BACKOFF = timedelta(minutes=5)
BUSY_RETRY_SECONDS = 1
# How long a wake-up is believed to be in the queue. After that the sweep sends another.
QUEUED_SECONDS = 30
# A job that is woken again this soon waits a moment, so that one turn serves several writes.
BURST_SECONDS, GATHER_SECONDS = 5, 2
# Nearly every write wakes a job, so turns that go well within this time share one record.
RECORD_SPAN = timedelta(minutes=10)


def wake(name: str, unit: object = "", *, forced: bool = False) -> None:
    """Asks a worker to take a turn once the transaction commits. With the broker down, the sweep does it later."""
    transaction.on_commit(partial(_send, name, str(unit), forced, gather=not forced))


def run_to_end(name: str) -> Counter[str]:
    """Does all the work that a job owes, in this process."""
    total: Counter[str] = Counter()
    refusals: list[DaybookError] = []
    for unit in list(jobs[name].due(True)):
        try:
            total += run_unit_to_end(name, unit)
        except DaybookError as error:  # One tenant's daily cap must not hold up the others.
            refusals.append(error)
    if refusals:
        raise refusals[0]
    return total


def run_unit_to_end(name: str, unit: object) -> Counter[str]:
    total: Counter[str] = Counter()
    more = True
    while more:
        more = run_turn(name, unit, counts=total)
    return total


def run_turn(name: str, unit: object, *, forced: bool = True, counts: Counter[str] | None = None) -> bool:
    """Waits for the lease, takes one turn in this process, and returns whether more is left."""
    run = Run(str(unit), forced)
    with lease(f"{name}:{unit}", wait=True):
        more = _take_turn(jobs[name], run, _latest(name, run.unit))
    if counts is not None:
        counts += run.counts
    return more


@shared_task(name="daybook.start")
def start(name: str, forced: bool = False) -> None:
    for unit in jobs[name].due(forced):
        _send(name, str(unit), forced)


@shared_task(name="daybook.sweep")
def sweep() -> None:
    for job in jobs.values():
        if not job.schedule:
            start(job.name)
    for name, unit in JobRun.objects.filter(retry=True).values_list("job", "unit").distinct():
        _send(name, unit, False)


@shared_task(name="daybook.work")
def work(name: str, unit: str, forced: bool = False) -> None:
    cache.delete(_queued_key(name, unit, forced))
    with lease(f"{name}:{unit}") as held:
        if not held:
            # The holder may have looked for work before this wake-up's was committed.
            _send(name, unit, forced, countdown=BUSY_RETRY_SECONDS)
            return
        previous = _latest(name, unit)
        if not forced and _is_backing_off(previous):
            return
        try:
            more = _take_turn(jobs[name], Run(unit, forced), previous)
        except DaybookError as error:
            logger.warning("Job %s will try again: %s", name, error.code)
            return
    if more:
        _send(name, unit, forced)


def _take_turn(job: Job, run: Run, previous: JobRun | None) -> bool:
    record = _open_record(job, run, previous)
    try:
        more = job.work(run)
    except Exception as error:
        # Other errors may quote users' text, which a superuser may not read.
        record.error = error.message[:500] if isinstance(error, DaybookError) else type(error).__name__
        record.status, record.retry = JobRun.Status.FAILED, True
        raise
    else:
        record.status, record.retry = JobRun.Status.DONE, False
        return more
    finally:
        record.counts |= {name: record.counts.get(name, 0) + count for name, count in run.counts.items()}
        record.finished_at = timezone.now()
        record.save()


def _open_record(job: Job, run: Run, previous: JobRun | None) -> JobRun:
    attempt = 1
    if previous and previous.retry:
        attempt = previous.attempt + 1
        # We hold the lease, so a run still marked as running was killed.
        previous.error = previous.error or "Interrupted."
        previous.status, previous.retry = JobRun.Status.FAILED, False
        previous.save()
    elif previous and previous.attempt == 1 and not job.schedule and timezone.now() < previous.created_at + RECORD_SPAN:
        # It stays done meanwhile. If this turn is killed, the sweep finds the work still owed.
        return previous
    return JobRun.objects.create(job=job.name, unit=run.unit, attempt=attempt)


def _latest(name: str, unit: str) -> JobRun | None:
    return JobRun.objects.filter(job=name, unit=unit).order_by("-created_at").first()


def _is_backing_off(previous: JobRun | None) -> bool:
    if previous is None or previous.status != JobRun.Status.FAILED or previous.finished_at is None:
        return False
    pause = min(timedelta(seconds=2 ** min(previous.attempt, 20)), LONGEST_BACKOFF)
    return timezone.now() < previous.finished_at + pause


def _send(name: str, unit: str, forced: bool, *, countdown: int = 0, gather: bool = False) -> None:
    try:
        if cache.add(_queued_key(name, unit, forced), True, QUEUED_SECONDS):
            if gather and not cache.add(f"job-woken:{name}:{unit}", True, BURST_SECONDS):
                countdown = GATHER_SECONDS
            work.apply_async((name, unit, forced), countdown=countdown, retry=False)
    except (RedisError, OperationalError):
        logger.warning("The broker is down, so job %s waits for the next sweep.", name)


def _queued_key(name: str, unit: str, forced: bool) -> str:
    return f"job-queued:{name}:{unit}:{forced}"
