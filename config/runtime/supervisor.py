"""The supervisor keeps the web server, the worker and beat running, and leaves none of them behind."""

import logging
import os
import signal
import subprocess
import time
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress

from config.runtime.interpreter import child_environment, python_module

logger = logging.getLogger(__name__)

# Jobs are safe to kill, so a stop waits only as long as a request might reasonably take.
STOP_GRACE_SECONDS = 5
LONGEST_RESTART_DELAY_SECONDS = 10
STEADY_AFTER_SECONDS = 15


class Child:
    """A child runs one role, in a process group of its own so that whatever it forks ends with it."""

    def __init__(self, role: str, *arguments: str, env: Mapping[str, str] | None = None) -> None:
        self.role = role
        self._command = [*python_module("config.runtime.roles"), role, *arguments]
        # With an arena for each thread, glibc keeps much freed memory from the system.
        self._env = {"MALLOC_ARENA_MAX": "2", **child_environment(), **(env or {})}
        self._delay = 0.0
        self._restart_at: float | None = None

    def start(self) -> None:
        # Not a session: Linux shares the processor equally among sessions, however nice their processes are.
        self.process = subprocess.Popen(self._command, stdin=subprocess.PIPE, env=self._env, process_group=0)
        self._started_at, self._restart_at = time.monotonic(), None

    def revive(self) -> None:
        """Restart the process if it has died: at once the first time, more slowly if it keeps dying."""
        if self.process.poll() is None:
            return
        now = time.monotonic()
        if self._restart_at is None:
            logger.warning("The %s process ended with status %s; restarting it.", self.role, self.process.returncode)
            self.kill()
            if now - self._started_at > STEADY_AFTER_SECONDS:
                self._delay = 0
            self._restart_at = now + self._delay
            self._delay = min(self._delay * 2 or 0.5, LONGEST_RESTART_DELAY_SECONDS)
        if now >= self._restart_at:
            self.start()

    def kill(self) -> None:
        if self.process.stdin and not self.process.stdin.closed:
            with suppress(ProcessLookupError, PermissionError):  # macOS gives the latter for a group of zombies.
                os.killpg(self.process.pid, signal.SIGKILL)
            self.process.stdin.close()
        self.process.wait()


@contextmanager
def running(children: Sequence[Child]) -> Iterator[None]:
    started = []
    try:
        for child in children:
            child.start()
            started.append(child)
        yield
    finally:
        _stop(started)


def _stop(children: Sequence[Child]) -> None:
    deadline = time.monotonic() + STOP_GRACE_SECONDS
    for child in children:
        child.process.terminate()
    for child in children:
        with suppress(subprocess.TimeoutExpired):
            child.process.wait(max(0, deadline - time.monotonic()))
        child.kill()
