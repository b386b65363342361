import os
import signal
import sys
import time
from argparse import ArgumentParser
from collections.abc import Sequence
from contextlib import ExitStack, suppress
from itertools import count
from tempfile import TemporaryDirectory
from typing import Any

from django.conf import settings
from django.core.management import BaseCommand

from config.runtime import locks, logs, supervisor
from config.runtime.embedded import configured_stores
from config.runtime.errors import StartupError
from config.runtime.home import Home
from config.runtime.listener import Listener, resolve

ROLES = ("web", "worker", "beat")
TICKS_BETWEEN_TIDYING = 2400  # Ten minutes.


class Command(BaseCommand):
    help = "Start everything: the database, the web server and background jobs."
    # It starts the database itself, after the checks that can refuse at once.
    needs_database = False
    requires_system_checks = ()

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("--host", default="127.0.0.1", help="the address to listen on (default: %(default)s)")
        parser.add_argument("--port", type=int, default=8000, help="the port to listen on (default: %(default)s)")
        parser.add_argument("--only", choices=ROLES, action="append", help="run only this role; may be repeated")

    def handle(self, *args: Any, host: str, port: int, only: list[str] | None, **options: Any) -> None:
        logs.configure(settings.LOGGING)
        roles = [role for role in ROLES if role in (only or ROLES)]
        for stop_signal in (signal.SIGTERM, signal.SIGINT):
            signal.signal(stop_signal, _interrupt_once)
        with suppress(KeyboardInterrupt), ExitStack() as stack:
            home = Home(settings.DAYBOOK_HOME)
            home.create()
            if not only:
                if not (lock := locks.try_acquire(home.lock("serve"))):
                    raise StartupError(f"Daybook is already running on {home.path}; stop it, or set DAYBOOK_HOME.")
                stack.enter_context(lock)
            listener = resolve(host, port)
            if "web" in roles:
                listener.check_free()
            stores = stack.enter_context(configured_stores())
            _set_up(roles, listener)
            if "web" in roles:
                listener.check_free()  # Again: a first start may have been downloading for minutes.
            children = [_web(listener, stack) if role == "web" else supervisor.Child(role) for role in roles]
            stack.enter_context(supervisor.running(children))
            if "web" in roles:
                _wait_for_web(children[0], listener)
            where = f"at {listener.url}" if "web" in roles else f"({' and '.join(roles)})"
            print(f"Daybook is running {where}, with its data in {home.path}. Ctrl-C stops it.", flush=True)
            for tick in count():
                if tick % TICKS_BETWEEN_TIDYING == 0:
                    home.delete_old_backups()
                time.sleep(0.25)
                stores.revive()
                for child in children:
                    child.revive()


def _set_up(roles: Sequence[str], listener: Listener) -> None:
    """In a process that then ends, so that the supervisor never holds the application in memory."""
    setup = supervisor.Child("setup", settings.DAYBOOK_PUBLIC_URL or listener.url, *roles)
    with supervisor.running([setup]):
        if setup.process.wait():
            sys.exit(1)  # It has said why.


def _interrupt_once(*_: object) -> None:
    """A second signal, as `make` and a terminal send together, must not cut the orderly stop short."""
    for stop_signal in (signal.SIGTERM, signal.SIGINT):
        signal.signal(stop_signal, signal.SIG_IGN)
    raise KeyboardInterrupt


def _web(listener: Listener, stack: ExitStack) -> supervisor.Child:
    env = {"DAYBOOK_ALLOWED_HOSTS": allowed_hosts(listener)}
    if settings.DAYBOOK_METRICS_TOKEN:
        # A scrape reaches any one of the processes on the port, so they keep their counts together.
        env["PROMETHEUS_MULTIPROC_DIR"] = stack.enter_context(TemporaryDirectory(prefix="daybook-metrics-"))
    numbers = (listener.port, settings.DAYBOOK_WEB_PROCESSES)
    return supervisor.Child("web", listener.address, *map(str, numbers), env=env)


def allowed_hosts(listener: Listener) -> str:
    """A fixed list stops DNS rebinding. On a network, only the operator knows the machine's names."""
    names_are_known = listener.is_loopback or settings.DAYBOOK_PUBLIC_URL
    return os.environ.get("DAYBOOK_ALLOWED_HOSTS") or (listener.host if names_are_known else "*")


def _wait_for_web(web: supervisor.Child, listener: Listener) -> None:
    while not listener.is_accepting():
        if web.process.poll() is not None:
            raise StartupError("The web server did not start; its error is above.")
        time.sleep(0.1)
