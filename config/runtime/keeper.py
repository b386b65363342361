"""A keeper is the process that keeps one embedded store alive for as long as anything uses it.

Each user holds a shared lock. When the keeper can take that lock exclusively the last user has gone, by whatever
death, and it stops the store. Newcomers wait on the same lock until it has.
"""

import signal
import sys
import threading
import time
from pathlib import Path

from config.runtime import locks, stores
from config.runtime.home import Home

TICK_SECONDS = 0.1
# A store that dies this often without ever answering is broken, and its users should hear so.
FAILED_STARTS_ALLOWED = 3


def keep(store: stores.Store, home: Home) -> int:
    stopping = threading.Event()
    signal.signal(signal.SIGTERM, lambda *_: stopping.set())
    process, unused, starts = None, None, 0
    while not stopping.is_set() and not (unused := locks.try_acquire(home.lock(f"{store.name}.users"))):
        if process is None or process.poll() is not None:
            if starts == FAILED_STARTS_ALLOWED:
                return 1
            process = stores.launch(store, home)
            starts += process is not None
        elif starts and stores.is_ready(store.name, home):
            starts = 0
        time.sleep(TICK_SECONDS)
    if process:
        process.send_signal(store.stop_signal)
        process.wait()
    if unused:
        unused.close()
    return 0


if __name__ == "__main__":
    _, name, home_path, programs = sys.argv
    kept_home = Home(Path(home_path))
    describe = stores.postgres if name == "postgres" else stores.valkey
    sys.exit(keep(describe(kept_home, Path(programs)), kept_home))
