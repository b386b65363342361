"""Slices wait in Valkey, in a queue for each tenant.

The broker holds one message for a queue however long the queue is, so workers go round the tenants.
"""

import json
import time
from functools import cache
from typing import Any, NamedTuple

from django.conf import settings
from redis import Redis

# A queue's message is believed to be with the broker for this long. After that the next slice to join sends another.
ANNOUNCED_SECONDS = 30
# The keys never change, so slices that wait during an upgrade are still found.
_SLICES, _ANNOUNCED = "daybook:lane:", "daybook:announced:"


class Slice(NamedTuple):
    job: str
    unit: str
    forced: bool


def join(queue: str, job_slice: Slice) -> bool:
    """A slice that already waits keeps its place. Returns whether the caller must send the queue's message."""
    steps = _client(settings.DAYBOOK_VALKEY_URL).pipeline(transaction=False)
    steps.zadd(_SLICES + queue, {json.dumps(job_slice): time.time()}, nx=True)
    _announce(steps, queue)
    return bool(steps.execute()[-1])


def take(queue: str) -> tuple[Slice | None, bool]:
    """Takes the queue's first slice, and returns too whether the queue's message must be sent again for the rest."""
    client: Any = _client(settings.DAYBOOK_VALKEY_URL)
    steps = client.pipeline(transaction=False)
    steps.delete(_ANNOUNCED + queue).zpopmin(_SLICES + queue).zcard(_SLICES + queue)
    _deleted, first, waiting = steps.execute()
    again = bool(waiting and _announce(client, queue))
    return Slice(*json.loads(first[0][0])) if first else None, again


def _announce(client: Redis, queue: str) -> object:
    return client.set(_ANNOUNCED + queue, 1, nx=True, ex=ANNOUNCED_SECONDS)


@cache
def _client(url: str) -> Redis:
    return Redis.from_url(url, socket_timeout=1)
