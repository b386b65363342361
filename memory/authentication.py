"""From a bearer token to an actor, the same for every way in."""

import logging
import math
import time
from functools import cache

from django.conf import settings
from limits import parse
from limits.errors import StorageError
from limits.storage import storage_from_string
from limits.strategies import FixedWindowRateLimiter

from memory.access import Actor, Delegate
from memory.applications.users import act_for
from memory.errors import Invalid, RateLimited, Unauthenticated
from memory.keys.services import KEY_PREFIX, use_key
from memory.people.login import actor_for_token

logger = logging.getLogger(__name__)


def identify(authorization: str) -> Actor | Delegate:
    scheme, _space, token = authorization.strip().partition(" ")
    token = token.strip()
    if scheme.lower() != "bearer" or not token:
        raise Unauthenticated('Send the header "Authorization: Bearer TOKEN", with an agent key or a JWT.')
    if not token.startswith(KEY_PREFIX):
        return actor_for_token(token)
    key = use_key(token)
    if key.application:
        return Delegate(key, key.application)
    assert key.user  # A constraint gives every key one holder.
    return Actor(key.user, key)


def authenticate(authorization: str, *, external_id: str = "", zone: str = "") -> Actor:
    """The arguments are the headers Authorization, Daybook-User and Daybook-Timezone."""
    caller = identify(authorization)
    if isinstance(caller, Delegate):
        caller = act_for(caller, external_id=external_id, zone=zone)
    elif external_id:
        # Ignoring the header would put every end user's data into the key holder's own space.
        raise Invalid("Daybook-User", "Only a delegate key may act for another user.")
    count_request(caller)
    return caller


def count_request(caller: Actor | Delegate) -> None:
    who = str(caller.user.id if isinstance(caller, Actor) else caller.application.id)
    limit = parse(_spelled_out(settings.DAYBOOK_RATE_LIMIT))
    limiter = _limiter(settings.DAYBOOK_VALKEY_URL)
    try:
        if limiter.hit(limit, who):
            return
        wait = limiter.get_window_stats(limit, who).reset_time - time.time()
    except StorageError:
        logger.warning("Valkey is down, so requests go uncounted.")
        return
    raise RateLimited(f"Over the limit of {settings.DAYBOOK_RATE_LIMIT}.", retry_after=max(1, math.ceil(wait)))


def _spelled_out(rate: str) -> str:
    count, _slash, period = rate.partition("/")
    return f"{count}/{ {'s': 'second', 'm': 'minute', 'h': 'hour', 'd': 'day'}[period[0]] }"


@cache
def _limiter(url: str) -> FixedWindowRateLimiter:
    url = url.replace("unix://", "redis+unix://", 1)
    return FixedWindowRateLimiter(storage_from_string(url, wrap_exceptions=True, socket_timeout=1))
