import math
import time
from functools import cache

from django.conf import settings
from limits import RateLimitItem, parse
from limits.storage import storage_from_string
from limits.strategies import FixedWindowRateLimiter

from memory.core import valkey
from memory.core.errors import RateLimited

PERIODS = {"s": "second", "m": "minute", "h": "hour", "d": "day"}


def count(who: str, rate: str) -> None:
    """Counts one request against a rate such as "6000/min"."""
    limit, limiter = _limit(rate), _limiter(settings.DAYBOOK_VALKEY_URL)

    def hit() -> None:
        if not limiter.hit(limit, who):
            wait = limiter.get_window_stats(limit, who).reset_time - time.time()
            raise RateLimited(f"Over the limit of {rate}.", retry_after=max(1, math.ceil(wait)))

    valkey.attempt(hit, otherwise="requests go uncounted")


@cache
def _limit(rate: str) -> RateLimitItem:
    amount, _slash, period = rate.partition("/")
    return parse(f"{amount}/{PERIODS[period.strip()[0]]}")


@cache
def _limiter(url: str) -> FixedWindowRateLimiter:
    url = url.replace("unix://", "redis+unix://", 1)
    return FixedWindowRateLimiter(storage_from_string(url, wrap_exceptions=True, socket_timeout=1))
