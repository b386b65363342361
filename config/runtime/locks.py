"""These are file locks. The kernel releases them when their holder dies, so none is ever stale."""

import fcntl
import os
from pathlib import Path
from typing import BinaryIO


def acquire(path: Path, *, shared: bool = False) -> BinaryIO:
    """Wait for the lock. Closing the returned file releases it."""
    file = _open(path)
    fcntl.flock(file, fcntl.LOCK_SH if shared else fcntl.LOCK_EX)
    return file


def try_acquire(path: Path) -> BinaryIO | None:
    """Take the lock exclusively, or return None when it is held."""
    file = _open(path)
    try:
        fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
    except BlockingIOError:
        file.close()
        return None
    return file


def is_held(path: Path) -> bool:
    if file := try_acquire(path):
        file.close()
    return file is None


def _open(path: Path) -> BinaryIO:
    # Read-only, so that a lock file made under sudo still opens for the home's owner.
    return os.fdopen(os.open(path, os.O_RDONLY | os.O_CREAT, 0o644), "rb")
