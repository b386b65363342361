"""A role is a process that `daybook serve` starts. Each imports only what it needs, to keep idle memory low."""

import gc
import os
import resource
import signal
import socket
import sys
import threading
import time
import warnings
from wsgiref.types import WSGIApplication

import django

from config.runtime import logs
from config.runtime.errors import StartupError

BEAT_LOCK = int.from_bytes(b"daybeat")
MOST_CONNECTIONS = 2048


def run_setup(url: str, roles: list[str]) -> None:
    django.setup()
    from config.runtime.setup import set_up

    set_up(roles=roles, url=url)


def run_web(address: str, *, port: int, processes: int) -> None:
    from granian import Granian
    from granian.constants import HTTPModes, Interfaces
    from granian.log import LogLevels

    _allow_open_files(4 * MOST_CONNECTIONS)
    Granian(
        "config.wsgi:application",
        address=address,
        port=port,
        interface=Interfaces.WSGI,
        http=HTTPModes.http1,
        websockets=False,
        workers=processes,
        # A thread for each request, made when it is needed. `memory.core.admission` decides how many of them run.
        backpressure=MOST_CONNECTIONS,
        blocking_threads=MOST_CONNECTIONS,
        log_level=LogLevels.error,
    ).serve(target_loader=_load_application, wrap_loader=False)


def _allow_open_files(wanted: int) -> None:
    allowed, most = resource.getrlimit(resource.RLIMIT_NOFILE)
    if 0 <= allowed < wanted:
        resource.setrlimit(
            resource.RLIMIT_NOFILE, (wanted if most == resource.RLIM_INFINITY else min(wanted, most), most)
        )


def _load_application() -> WSGIApplication:
    """This replaces granian's loader, which would put the working directory on the import path."""
    from config.wsgi import application

    _collect_garbage_less()
    # After each query a request waits this long for every thread that computes. Python's own is five times as long.
    sys.setswitchinterval(0.001)
    return application


def _collect_garbage_less() -> None:
    """What is loaded by now stays for good, and what a request makes is nearly all freed by its end."""
    gc.freeze()
    gc.set_threshold(10_000)


def run_worker() -> None:
    from celery.exceptions import SecurityWarning
    from django.conf import settings

    from config.celery import app

    django.setup()
    _collect_garbage_less()
    os.nice(10)  # Requests come before background work. Threads started from here on inherit it.
    # Celery warns root about pickled messages, which it is not set to accept.
    warnings.filterwarnings("ignore", category=SecurityWarning)
    # Threads share one copy of the embedding model, and a long job occupies only one of them.
    app.worker_main(
        [
            *("--quiet", "worker", "--pool=threads", f"--concurrency={settings.DAYBOOK_WORKER_THREADS}"),
            f"--loglevel={settings.DAYBOOK_LOG_LEVEL}",
            f"--hostname=daybook-{os.getpid()}@{socket.gethostname()}",
            *("--without-gossip", "--without-mingle", "--without-heartbeat"),
        ]
    )


def run_beat() -> None:
    """Of any number of beats, the one that holds a database lock sends the schedules, and the rest stand by."""
    from django.conf import settings

    # Beat sends tasks by name, so it can do without the apps that define them.
    settings.INSTALLED_APPS = ["django_celery_beat"]
    django.setup()
    from config.celery import app
    from config.runtime.database import connect_directly

    holder = connect_directly()
    while holder.execute("SELECT pg_try_advisory_lock(%s)", [BEAT_LOCK]).fetchone() != (True,):
        time.sleep(2)

    def stop_when_the_lock_is_lost() -> None:
        try:
            while True:
                holder.execute("SELECT 1")
                time.sleep(2)
        finally:
            os.kill(os.getpid(), signal.SIGKILL)

    threading.Thread(target=stop_when_the_lock_is_lost, daemon=True).start()
    app.start(["--quiet", "beat", f"--loglevel={settings.DAYBOOK_LOG_LEVEL}"])


def _die_with_parent() -> None:
    """The parent holds our standard input open, so its end means that the parent is gone, even by kill -9."""
    while os.read(sys.stdin.fileno(), 1):
        pass
    os.killpg(os.getpid(), signal.SIGKILL)


def main(arguments: list[str]) -> None:
    logs.log_uncaught_errors()
    # Django's checks would load every view into processes that serve none.
    os.environ["CELERY_SKIP_CHECKS"] = "1"
    threading.Thread(target=_die_with_parent, daemon=True).start()
    match arguments:
        case ["setup", url, *roles]:
            run_setup(url, roles)
        case ["web", address, port, processes]:
            run_web(address, port=int(port), processes=int(processes))
        case ["worker"]:
            run_worker()
        case ["beat"]:
            run_beat()


if __name__ == "__main__":
    try:
        main(sys.argv[1:])
    except StartupError as error:
        sys.exit(str(error))
