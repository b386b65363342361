"""The processes that `daybook serve` supervises: web, worker and beat."""

import os
import signal
import socket
import sys
import threading

from django.conf import settings

from config.celery import app


def run_worker() -> None:
    # Threads share one copy of the embedding model, and a long job occupies only one of them.
    app.worker_main(
        [
            *("--quiet", "worker", "--pool=threads", f"--concurrency={settings.DAYBOOK_WORKER_THREADS}"),
            f"--hostname=daybook-{os.getpid()}@{socket.gethostname()}",
            *("--without-gossip", "--without-mingle", "--without-heartbeat"),
        ]
    )


def run_beat() -> None:
    app.start(["--quiet", "beat"])


def _die_with_parent() -> None:
    """The parent holds our standard input open, so its end means that the parent is gone, even by kill -9."""
    while os.read(sys.stdin.fileno(), 1):
        pass
    os.killpg(os.getpid(), signal.SIGKILL)


if __name__ == "__main__":
    threading.Thread(target=_die_with_parent, daemon=True).start()
    {"worker": run_worker, "beat": run_beat}[sys.argv[1]]()
