import time
from collections import deque
from collections.abc import Iterable, Iterator
from itertools import islice
from typing import TypeVar

T = TypeVar("T")

# Workers run at a low priority, so they hold a lock that a request may need only for a moment at a time.
MOMENT_SECONDS = 0.05


def batched(items: Iterable[T], size: int) -> Iterator[list[T]]:
    """This stands in for `itertools.batched`, which Python 3.11 lacks."""
    rest = iter(items)
    while batch := list(islice(rest, size)):
        yield batch


def for_a_moment(waiting: deque[T]) -> Iterator[T]:
    """Takes items off the front until the moment is over, and at least one. Start a new transaction for the rest."""
    deadline = time.monotonic() + MOMENT_SECONDS
    while waiting:
        yield waiting.popleft()
        if time.monotonic() >= deadline:
            return
