"""Measures how far behind the jobs are. The process that asks does it, so it still works when no worker runs."""

from collections.abc import Iterator
from dataclasses import dataclass
from datetime import datetime

from django.db.models import Max
from django.utils import timezone

from memory.jobs import records
from memory.jobs.definitions import Job, jobs
from memory.jobs.models import JobRun

# This holds, by job and then by unit, when this process first saw that work was owed.
_first_seen: dict[str, dict[str, datetime]] = {}


@dataclass(frozen=True)
class Backlog:
    job: str
    owed: int
    lag_seconds: float
    failing: int


def measure() -> Iterator[Backlog]:
    for job in jobs.values():
        waiting = {} if job.schedule else _waiting_since(job)
        lag = (timezone.now() - min(waiting.values())).total_seconds() if waiting else 0
        yield Backlog(job.name, len(waiting), lag, len(records.failing_units(job)))


def _waiting_since(job: Job) -> dict[str, datetime]:
    earlier, now = _first_seen.get(job.name, {}), timezone.now()
    seen = _first_seen[job.name] = {str(unit): earlier.get(str(unit), now) for unit in job.due(False)}
    done = JobRun.objects.filter(job=job.name, unit__in=seen, status=JobRun.Status.DONE)
    served = dict(done.values_list("unit").annotate(Max("finished_at")))
    return {unit: max(since, served.get(unit, since)) for unit, since in seen.items()}
