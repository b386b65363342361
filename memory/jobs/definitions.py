from collections import Counter
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from uuid import UUID

from django_stubs_ext import StrOrPromise

from memory.core.errors import DaybookError
from memory.identity.access import Actor
from memory.identity.models import Space


@dataclass(frozen=True)
class Run:
    """A run is one slice of a job on one unit of work, such as a space or an import."""

    unit: str
    forced: bool  # Someone asked for it now, so it shouldn't wait for quiet or idleness.
    counts: Counter[str] = field(default_factory=Counter)  # What it did, for staff to see.


class PartlyFailed(DaybookError):
    """The unit is done but for a part, which gets its own retry. The run shows as failed, and isn't retried."""

    code = "partly_failed"


def tenant_of_space(unit: str) -> UUID | None:
    return Space.objects.filter(id=unit).values_list("tenant_id", flat=True).first()


@dataclass(frozen=True)
class Job:
    """A job is one kind of background work. `due(forced)` reads from the database which units are owed work.

    `work` does one slice, a few seconds on one unit, and returns whether more is left, so that a large unit holds up no
    other. It must be harmless to kill or repeat. With a `schedule` (five cron fields) the job runs then; without, it
    runs when woken, and a sweep catches any wake-up that was lost. Each tenant has a queue of slices, and `tenant_of`
    tells whose a unit is. The units of no tenant share one more queue.

    `waits_on(unit)` names the endpoint that a slice may wait for, if any, and the slice then runs on that endpoint's
    threads. `failing()` reads the units that still hold a part for which `work` raised `PartlyFailed`. `pending(actor)`
    counts what the job still owes on an actor's data, for `GET /status`.
    """

    name: str
    title: StrOrPromise
    work: Callable[[Run], bool]
    due: Callable[[bool], Iterable[object]] = lambda forced: [""]  # The unit "" is the whole installation.
    schedule: str = ""
    tenant_of: Callable[[str], UUID | None] = tenant_of_space
    waits_on: Callable[[str], str] = lambda unit: ""
    failing: Callable[[], Iterable[object]] = list
    pending: Callable[[Actor], int] = lambda actor: 0


# This holds every job by name. `config.wiring.jobs` lists them.
jobs: dict[str, Job] = {}
