"""Limits how many web threads wait for outside services, so that one that hangs leaves threads for everyone else."""

import threading
import time
from collections import defaultdict
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from contextvars import ContextVar
from uuid import UUID

from django.conf import settings
from django.utils.translation import gettext as _

from memory.errors import Unavailable

# Waiting for a seat holds a thread too, so a caller waits only while seats have changed hands within this time.
PATIENCE_SECONDS = 1.0
LONGEST_WAIT_SECONDS = 3.0

Group = tuple[object, ...]

_changed = threading.Condition()
_taken_at: dict[Group, list[float]] = defaultdict(list)
_is_exempt = ContextVar("is_exempt", default=False)


class Busy(Unavailable):
    """Nothing was sent."""

    code = "busy"


@contextmanager
def seat(service: str, tenant_id: UUID | None = None, *, is_brief: bool = False) -> Iterator[None]:
    """Raises `Busy` when there is none. Calls that end within seconds may take more than half of the threads."""
    if _is_exempt.get():
        yield
        return
    threads = settings.DAYBOOK_WEB_THREADS
    limits: dict[Group, int] = {(): threads - max(threads // 4, 1)}
    if not is_brief:
        limits[service,] = threads // 2
    if tenant_id:
        limits[service, tenant_id] = threads // 2 - 1
    at = _take(limits)
    try:
        yield
    finally:
        with _changed:
            for group in limits:
                _taken_at[group].remove(at)
            _changed.notify_all()


@contextmanager
def exempt() -> Iterator[None]:
    """For jobs, which hold no web thread."""
    token = _is_exempt.set(True)
    try:
        yield
    finally:
        _is_exempt.reset(token)


def _take(limits: Mapping[Group, int]) -> float:
    latest = time.monotonic() + LONGEST_WAIT_SECONDS
    with _changed:
        while full := [group for group, limit in limits.items() if len(_taken_at[group]) >= max(limit, 1)]:
            left = min(latest, *(_taken_at[group][-1] + PATIENCE_SECONDS for group in full)) - time.monotonic()
            if left <= 0:
                raise Busy(_("Too many requests are waiting for an outside service. Try again shortly."))
            _changed.wait(left)
        at = time.monotonic()
        for group in limits:
            _taken_at[group].append(at)
        return at
