"""Notices a full disk, and lets reads go on without writing."""

import errno
import shutil
import time
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from pathlib import Path

from django.conf import settings
from django.db import Error, connection, transaction
from django.utils.translation import gettext as _
from psycopg import errors

from memory.core.errors import Unavailable

# The reserve fits two files of PostgreSQL's log. With no room for the next one it stops, and can't start again.
RESERVE_BYTES = 32 * 2**20
# A small write may still fit into a page of a full disk, so after one failure the disk counts as full for a while.
REMEMBERED_SECONDS = 5

_full_until = 0.0


class DiskFull(Unavailable):
    def __init__(self) -> None:
        super().__init__(_("The server's disk is full, so nothing can be stored until its operator frees some space."))


def has_room(folder: Path | str, size: int = 0) -> bool:
    return shutil.disk_usage(folder).free >= size + RESERVE_BYTES


def is_low(*, after: int = 0) -> bool:
    """Tells whether the embedded database's disk is down to its reserve, or would be `after` more bytes."""
    if "postgres" not in settings.DAYBOOK_EMBEDDED_STORES:
        return False
    try:
        return not has_room(settings.DAYBOOK_HOME / "postgres", after)
    except FileNotFoundError:
        return False


def was_just_full() -> bool:
    return time.monotonic() < _full_until


def is_to_blame(error: BaseException) -> bool:
    global _full_until
    cause = error.__cause__ if isinstance(error, Error) else error
    if isinstance(cause, errors.DiskFull):
        _full_until = time.monotonic() + REMEMBERED_SECONDS
        return True
    if isinstance(cause, errors.ReadOnlySqlTransaction):
        return is_low()  # The database backend makes connections read-only then.
    return isinstance(cause, OSError) and cause.errno in (errno.ENOSPC, errno.EDQUOT)


@contextmanager
def skipped_if_full() -> Iterator[None]:
    """Wraps what a read notes down, such as a receipt or a time of last use, so that a full disk fails no read."""
    try:
        with transaction.atomic() if connection.in_atomic_block else nullcontext():
            yield
    except Error as error:
        if not is_to_blame(error):
            raise
