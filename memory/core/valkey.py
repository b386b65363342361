"""Requests do without Valkey when it fails. When it hangs, they don't each wait to find that out."""

import logging
import time
from collections.abc import Callable
from typing import TypeVar

import redis
from django.conf import settings
from kombu.exceptions import OperationalError
from limits.errors import StorageError

logger = logging.getLogger(__name__)

T = TypeVar("T")

SLOW_SECONDS = 0.5
REST_SECONDS = 5

_resting_until: dict[str, float] = {}


def attempt(call: Callable[[], T], *, otherwise: str) -> T | None:
    """Returns None if the call failed or wasn't tried. `otherwise` tells the log what follows from that."""
    started, url = time.monotonic(), settings.DAYBOOK_VALKEY_URL
    if started < _resting_until.get(url, 0):
        return None
    try:
        return call()
    except (redis.RedisError, StorageError, OperationalError):
        if time.monotonic() - started > SLOW_SECONDS:
            _resting_until[url] = time.monotonic() + REST_SECONDS
        logger.warning("Valkey is down, so %s.", otherwise)
        return None
