"""This module shares a home's embedded stores: the first user starts them, and they stop after the last."""

import subprocess
import time
from collections.abc import Sequence
from contextlib import ExitStack
from pathlib import Path
from typing import Self

from django.conf import settings

from config.runtime import locks, stores
from config.runtime.errors import StartupError
from config.runtime.home import Home
from config.runtime.interpreter import child_environment, python_module
from config.runtime.programs import ensure_programs

STORES = ("postgres", "valkey")
# Long enough for PostgreSQL to replay its log after a crash.
START_TIMEOUT_SECONDS = 300


class EmbeddedStores:
    """Inside this context manager, the named stores answer on their sockets."""

    def __init__(self, home: Home, *, cache_dir: Path, names: Sequence[str] = STORES, durable: bool = True) -> None:
        self.home = home
        self.cache_dir = cache_dir
        self.names = names
        self.durable = durable
        self._keepers: dict[str, subprocess.Popen[bytes]] = {}
        self._held = ExitStack()

    def __enter__(self) -> Self:
        if not self.names:
            return self
        self.home.create()
        programs = ensure_programs(self.cache_dir)
        with ExitStack() as held:
            held.callback(self._wait_for_keepers)
            with locks.acquire(self.home.lock("membership")):
                for name in self.names:
                    held.enter_context(locks.acquire(self.home.lock(f"{name}.users"), shared=True))
                if "postgres" in self.names:
                    stores.initialise_postgres(self.home, programs, durable=self.durable)
            self._wait_until_ready()
            self._held = held.pop_all()
        return self

    def __exit__(self, *exception: object) -> None:
        self._held.close()

    def revive(self) -> None:
        """Start a keeper for each store that has none."""
        for name in self.names:
            self.home.link_short_path()
            if (keeper := self._keepers.get(name)) and keeper.poll() is None:
                continue
            if lock := locks.try_acquire(self.home.lock(f"{name}.keeper")):
                with lock, self.home.log(name).open("ab") as log:
                    self._keepers[name] = subprocess.Popen(
                        [
                            *python_module("config.runtime.keeper"),
                            name,
                            self.home.path,
                            ensure_programs(self.cache_dir),
                        ],
                        stdin=subprocess.DEVNULL,
                        stdout=log,
                        stderr=log,
                        env=child_environment(),
                        pass_fds=[lock.fileno()],
                        # Ctrl-C in this terminal must not stop a store that other commands use.
                        start_new_session=True,
                    )

    def _wait_until_ready(self) -> None:
        deadline = time.monotonic() + START_TIMEOUT_SECONDS
        self.revive()
        for name in self.names:
            while not stores.is_ready(name, self.home):
                failed = name in self._keepers and self._keepers[name].poll()
                if failed or time.monotonic() > deadline:
                    raise StartupError(f"The embedded {name} did not start; see {self.home.log(name)}.")
                if name not in self._keepers or self._keepers[name].poll() == 0:
                    self.revive()
                time.sleep(0.05)

    def _wait_for_keepers(self) -> None:
        """The last user to leave returns only once the stores have stopped."""
        with locks.acquire(self.home.lock("membership")):
            unused = [name for name in STORES if not locks.is_held(self.home.lock(f"{name}.users"))]
            for name in unused:
                locks.acquire(self.home.lock(f"{name}.keeper")).close()
                if keeper := self._keepers.get(name):
                    keeper.wait()
            if len(unused) == len(STORES):
                self.home.unlink_short_path()


def configured_stores() -> EmbeddedStores:
    """Returns the stores that the operator has not supplied."""
    home = Home(settings.DAYBOOK_HOME)
    return EmbeddedStores(home, cache_dir=settings.DAYBOOK_CACHE_DIR, names=settings.DAYBOOK_EMBEDDED_STORES)
