"""Turns wait in Valkey, in a lane for each tenant.

The broker holds one message for a lane however long the lane is, so workers go round the tenants.
"""

import json
import time
from functools import cache
from typing import Any, NamedTuple

from django.conf import settings
from redis import Redis

# How long a lane's message is believed to be with the broker. After that the next turn to join sends another.
ANNOUNCED_SECONDS = 30
_TURNS, _ANNOUNCED = "daybook:lane:", "daybook:announced:"


class Turn(NamedTuple):
    job: str
    unit: str
    forced: bool


def join(lane: str, turn: Turn) -> bool:
    """A turn that already waits keeps its place. Returns whether the caller must send the lane's message."""
    steps = _client(settings.DAYBOOK_VALKEY_URL).pipeline(transaction=False)
    steps.zadd(_TURNS + lane, {json.dumps(turn): time.time()}, nx=True)
    _announce(steps, lane)
    return bool(steps.execute()[-1])


def take(lane: str) -> tuple[Turn | None, bool]:
    """For whoever got the lane's message: its first turn, and whether the message must be sent again for the rest."""
    client: Any = _client(settings.DAYBOOK_VALKEY_URL)
    steps = client.pipeline(transaction=False)
    steps.delete(_ANNOUNCED + lane).zpopmin(_TURNS + lane).zcard(_TURNS + lane)
    _deleted, first, waiting = steps.execute()
    again = bool(waiting and _announce(client, lane))
    return Turn(*json.loads(first[0][0])) if first else None, again


def _announce(client: Redis, lane: str) -> object:
    return client.set(_ANNOUNCED + lane, 1, nx=True, ex=ANNOUNCED_SECONDS)


@cache
def _client(url: str) -> Redis:
    return Redis.from_url(url, socket_timeout=1)
