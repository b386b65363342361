"""Workers run at a low priority, so a lock that a request may need is held only for a moment at a time."""

import time
from collections import deque
from collections.abc import Iterator
from typing import TypeVar

T = TypeVar("T")

MOMENT_SECONDS = 0.05


def for_a_moment(waiting: deque[T]) -> Iterator[T]:
    """Takes items off the front until the moment is over, and at least one. Start a new transaction for the rest."""
    deadline = time.monotonic() + MOMENT_SECONDS
    while waiting:
        yield waiting.popleft()
        if time.monotonic() >= deadline:
            return
