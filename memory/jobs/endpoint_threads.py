"""Slices that wait for a model's endpoint run on threads of their own, so that one that hangs holds up no other job."""

import logging
import threading
from collections import Counter
from collections.abc import Callable

from django.conf import settings
from django.db import connection

from memory.jobs.tenant_queues import Slice

logger = logging.getLogger(__name__)

# These threads come on top of DAYBOOK_WORKER_THREADS, and only a tenant with no slice running may take one.
SPARE_THREADS = 4


class EndpointThreads:
    """These threads serve one endpoint. Slices wait in this process: if it dies, the sweep finds their work again."""

    def __init__(self, work: Callable[[str, str, bool], object]) -> None:
        self._work = work
        self._lock = threading.Lock()
        self._waiting: dict[str, dict[Slice, None]] = {}  # By tenant, the one served longest ago first.
        self._running: Counter[str] = Counter()

    def submit(self, tenant: str, job_slice: Slice) -> None:
        """A slice that already waits keeps its place."""
        with self._lock:
            self._waiting.setdefault(tenant, {})[job_slice] = None
            self._start_next()

    def _start_next(self) -> None:
        while self._waiting:
            tenant = min(self._waiting, key=self._running.__getitem__)
            spare = 0 if self._running[tenant] else SPARE_THREADS
            if self._running.total() >= settings.DAYBOOK_WORKER_THREADS + spare:
                return
            first, *rest = self._waiting.pop(tenant)
            if rest:
                self._waiting[tenant] = dict.fromkeys(rest)
            threading.Thread(target=self._run, args=(tenant, first), name=first.job, daemon=True).start()
            self._running[tenant] += 1

    def _run(self, tenant: str, job_slice: Slice) -> None:
        try:
            self._work(*job_slice)
        except Exception:
            logger.exception("Job %s failed.", job_slice.job)
        finally:
            with self._lock:
                self._running -= Counter([tenant])
                if tenant in self._waiting:
                    self._waiting[tenant] = self._waiting.pop(tenant)
                self._start_next()
            connection.close()
