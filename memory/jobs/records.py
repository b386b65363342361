"""Records slices as `JobRun` rows. For a scheduled job these rows also say what is still owed."""

from collections.abc import Iterable
from datetime import timedelta

from django.utils import timezone

from memory.core.errors import DaybookError, Unavailable
from memory.jobs.definitions import Job, PartlyFailed, Run
from memory.jobs.models import JobRun

Status = JobRun.Status

LONGEST_BACKOFF = timedelta(minutes=5)
# Nearly every write wakes a job, so slices that go well within this time share one record.
RECORD_SPAN = timedelta(minutes=10)


def owed() -> Iterable[tuple[str, str]]:
    """Returns the job and the unit of each run that is queued, has failed or was killed."""
    return JobRun.objects.filter(retry=True).values_list("job", "unit").distinct()


def failing_units(job: Job) -> set[str]:
    failed = JobRun.objects.filter(job=job.name, retry=True, status=Status.FAILED)
    return {*failed.values_list("unit", flat=True), *map(str, job.failing())}


def queue(job: Job, units: Iterable[str]) -> None:
    """With no units, the record says that the job ran and had nothing to do."""
    already = set(JobRun.objects.filter(job=job.name, retry=True).values_list("unit", flat=True))
    queued = [JobRun(job=job.name, unit=unit, status=Status.QUEUED) for unit in units if unit not in already]
    idle = JobRun(job=job.name, unit="*", status=Status.DONE, retry=False, finished_at=timezone.now())
    JobRun.objects.bulk_create(queued or [idle])


def latest(job: Job, unit: str) -> JobRun | None:
    """Returns the unit's newest run, but prefers one that is still owed."""
    return JobRun.objects.filter(job=job.name, unit=unit).order_by("-retry", "-created_at").first()


def is_backing_off(previous: JobRun | None) -> bool:
    if not (previous and previous.retry and previous.status == Status.FAILED and previous.finished_at):
        return False
    pause = min(timedelta(seconds=2 ** min(previous.attempt, 20)), LONGEST_BACKOFF)
    return timezone.now() < previous.finished_at + pause


def run_and_record(job: Job, run: Run, previous: JobRun | None) -> bool:
    """The caller holds the unit's lease. Returns whether more is left."""
    record = _open(job, run, previous)
    try:
        more = job.work(run)
    except Exception as error:
        record.error = _describe(error)
        record.status, record.retry = Status.FAILED, not isinstance(error, PartlyFailed)
        raise
    else:
        record.retry = more and bool(job.schedule)
        record.status = Status.QUEUED if record.retry else Status.DONE
        return more
    finally:
        record.counts |= {name: record.counts.get(name, 0) + count for name, count in run.counts.items()}
        record.finished_at = None if record.status == Status.QUEUED else timezone.now()
        record.save(update_fields=["status", "retry", "error", "counts", "finished_at"])


def _describe(error: Exception) -> str:
    """Most errors are given by code or class, since a message may quote users' text, which a superuser may not read."""
    if isinstance(error, Unavailable | PartlyFailed):
        return error.message[:500]
    return error.code if isinstance(error, DaybookError) else type(error).__name__


def _open(job: Job, run: Run, previous: JobRun | None) -> JobRun:
    attempt = 1
    if previous and previous.status == Status.QUEUED:
        previous.status = Status.RUNNING
        previous.save(update_fields=["status"])
        return previous
    if previous and previous.retry:
        attempt = previous.attempt + 1
        # We hold the lease, so a run still marked as running was killed.
        previous.error = previous.error or "Interrupted."
        previous.status, previous.retry = Status.FAILED, False
        previous.save()
    elif previous and not job.schedule and _takes_more_slices(previous):
        # The record stays done meanwhile. If this slice is killed, the sweep finds the work still owed.
        return previous
    return JobRun.objects.create(job=job.name, unit=run.unit, attempt=attempt)


def _takes_more_slices(record: JobRun) -> bool:
    return record.status == Status.DONE and record.attempt == 1 and timezone.now() < record.created_at + RECORD_SPAN
