"""Runs jobs: on a worker when woken, or in this process to their end."""

import logging
from collections import Counter
from functools import lru_cache, partial

from celery import shared_task
from django.core.cache import cache
from django.db import transaction

from memory.core import valkey
from memory.core.errors import DaybookError
from memory.core.sql import lease
from memory.jobs import records, schedules, tenant_queues
from memory.jobs.definitions import Run, jobs
from memory.jobs.endpoint_threads import EndpointThreads
from memory.jobs.tenant_queues import Slice

logger = logging.getLogger(__name__)

BUSY_RETRY_SECONDS = 1

_endpoints: dict[str, EndpointThreads] = {}


def wake(name: str, unit: object = "", *, forced: bool = False) -> None:
    """Asks a worker to run a slice once the transaction commits. With the broker down, the sweep does it later."""
    queue = _queue_of(name, str(unit))

    def send() -> None:
        if tenant_queues.join(queue, Slice(name, str(unit), forced)):
            serve.apply_async((queue,), retry=False)

    transaction.on_commit(partial(valkey.attempt, send, otherwise=f"job {name} waits for the next sweep"))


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
        more = run_slice(name, unit, counts=total)
    return total


def run_slice(name: str, unit: object, *, forced: bool = True, counts: Counter[str] | None = None) -> bool:
    """Waits for the lease, runs one slice in this process, and returns whether more is left."""
    run = Run(str(unit), forced)
    with lease(f"{name}:{unit}", wait=True):
        more = records.run_and_record(jobs[name], run, records.latest(jobs[name], run.unit))
    if counts is not None:
        counts += run.counts
    return more


@shared_task(name="daybook.start")
def start(name: str) -> None:
    units = [str(unit) for unit in jobs[name].due(False)]
    if jobs[name].schedule:
        records.queue(jobs[name], units)
    for unit in units:
        wake(name, unit)


@shared_task(name="daybook.sweep")
def sweep() -> None:
    for job in [*(job for job in jobs.values() if not job.schedule), *schedules.missed()]:
        start(job.name)
    for name, unit in records.owed():
        wake(name, unit)


@shared_task(name="daybook.serve")
def serve(queue: str) -> None:
    job_slice, again = tenant_queues.take(queue)
    if again:
        serve.apply_async((queue,), retry=False)
    if job_slice is None:
        return
    if endpoint := jobs[job_slice.job].waits_on(job_slice.unit):
        _endpoints.setdefault(endpoint, EndpointThreads(work)).submit(queue, job_slice)
    else:
        work(*job_slice)


@shared_task(name="daybook.wake")
def wake_later(name: str, unit: str, forced: bool) -> None:
    wake(name, unit, forced=forced)


def work(name: str, unit: str, forced: bool = False) -> None:
    """Runs one slice on a worker, unless another process holds the unit or it is backing off after a failure."""
    with lease(f"{name}:{unit}") as held:
        if not held:
            # The holder may have looked for work before this wake-up's was committed.
            if cache.add(f"job-busy:{name}:{unit}:{forced}", True, BUSY_RETRY_SECONDS):
                wake_later.apply_async((name, unit, forced), countdown=BUSY_RETRY_SECONDS, retry=False)
            return
        previous = records.latest(jobs[name], unit)
        if not forced and records.is_backing_off(previous):
            return
        try:
            more = records.run_and_record(jobs[name], Run(unit, forced), previous)
        except DaybookError as error:
            logger.warning("Job %s will try again: %s", name, error.code)
            return
    if more:
        wake(name, unit, forced=forced)


@lru_cache(maxsize=50_000)
def _queue_of(name: str, unit: str) -> str:
    """A unit never changes its tenant. Work on the whole installation has a queue of its own."""
    return str(unit and (jobs[name].tenant_of(unit) or ""))
