"""The processes that `daybook serve` supervises: web, worker and beat."""

import os
import signal
import socket
import sys
import threading
import time
import warnings

import django
from celery.exceptions import SecurityWarning
from django.conf import settings

from config.celery import app

_BEAT_LOCK = int.from_bytes(b"daybeat")


def run_web(address: str, port: str) -> None:
    from granian import Granian
    from granian.constants import HTTPModes, Interfaces
    from granian.log import LogLevels

    Granian(
        "config.wsgi:application",
        address=address,
        port=int(port),
        interface=Interfaces.WSGI,
        http=HTTPModes.http1,
        websockets=False,
        workers=settings.DAYBOOK_WEB_PROCESSES,
        blocking_threads=settings.DAYBOOK_WEB_THREADS,
        log_level=LogLevels.error,
    ).serve()


def run_worker() -> None:
    # Celery warns root about pickled messages, which it is not set to accept.
    warnings.filterwarnings("ignore", category=SecurityWarning)
    # Threads share one copy of the embedding model, and a long job occupies only one of them.
    app.worker_main(
        [
            *("--quiet", "worker", "--pool=threads", f"--concurrency={settings.DAYBOOK_WORKER_THREADS}"),
            f"--hostname=daybook-{os.getpid()}@{socket.gethostname()}",
            *("--without-gossip", "--without-mingle", "--without-heartbeat"),
        ]
    )


def run_beat() -> None:
    """Of any number of beats, the one that holds a database lock sends the schedules, and the rest stand by."""
    from config.runtime.database import connect_directly

    django.setup()
    holder = connect_directly()
    while holder.execute("SELECT pg_try_advisory_lock(%s)", [_BEAT_LOCK]).fetchone() != (True,):
        time.sleep(2)

    def stop_when_the_lock_is_lost() -> None:
        try:
            while holder.execute("SELECT 1"):
                time.sleep(2)
        finally:
            os.kill(os.getpid(), signal.SIGKILL)

    threading.Thread(target=stop_when_the_lock_is_lost, daemon=True).start()
    app.start(["--quiet", "beat"])


def _die_with_parent() -> None:
    """The parent holds our standard input open, so its end means that the parent is gone, even by kill -9."""
    while os.read(sys.stdin.fileno(), 1):
        pass
    os.killpg(os.getpid(), signal.SIGKILL)


if __name__ == "__main__":
    # Django's checks ran in the supervisor; here they would load every view into a process that serves none.
    os.environ["CELERY_SKIP_CHECKS"] = "1"
    threading.Thread(target=_die_with_parent, daemon=True).start()
    match sys.argv[1:]:
        case ["web", web_address, web_port]:
            run_web(web_address, web_port)
        case ["worker"]:
            run_worker()
        case ["beat"]:
            run_beat()
