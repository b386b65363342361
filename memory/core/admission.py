"""Admission decides which requests run now, so that no user's or tenant's slow requests keep the others waiting.

Every request has a thread, and runs only while it holds a place. One that waits for a place holds nothing else.
"""

import threading
from collections import Counter
from collections.abc import Hashable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar

from django.conf import settings
from django.db import connection
from django.utils.translation import gettext as _

from memory.core.errors import Unavailable

# A request keeps one of the web server's 2,048 threads while it waits for a place, or for an outside service.
MOST_WAITING = 1024
MOST_ASIDE, MOST_ASIDE_IN_ALL = 64, 512

_lock = threading.Lock()
_tenants: Counter[Hashable] = Counter()
_users: Counter[Hashable] = Counter()
_aside: Counter[Hashable] = Counter()
_waiting: list["Place"] = []


class Crowded(Unavailable):
    def __init__(self) -> None:
        super().__init__(_("Too many of your requests are waiting. Try again shortly."))


class Place:
    """A place lets one request run. Until its sender is known, `tenant` and `user` are any names that group it."""

    def __init__(self) -> None:
        self.tenant: Hashable = None
        self.user: Hashable = None
        self._is_held = False

    def take(self, tenant: Hashable, user: Hashable) -> None:
        self.leave()
        self.tenant, self.user = tenant, user
        with _lock:
            if self._fits():
                self._hold()
                return
            if len(_waiting) >= MOST_WAITING and any(other.tenant == tenant for other in _waiting):
                raise Crowded
            self._given = threading.Event()
            _waiting.append(self)
        connection.close()
        self._given.wait()

    def leave(self) -> None:
        with _lock:
            if not self._is_held:
                return
            self._is_held = False
            _count_down(_tenants, self.tenant)
            _count_down(_users, (self.tenant, self.user))
            for other in _waiting.copy():
                if other._fits():
                    other._hold()
                    _waiting.remove(other)
                    other._given.set()

    def _fits(self) -> bool:
        """A user leaves a quarter of the tenant's places to colleagues, and any tenant may always run one request."""
        most, running = settings.DAYBOOK_WEB_THREADS, _tenants[self.tenant]
        is_within_share = _users[self.tenant, self.user] < most * 3 / 4 and running < most
        return not running or (is_within_share and _tenants.total() < 2 * most)

    def _hold(self) -> None:
        self._is_held = True
        _tenants[self.tenant] += 1
        _users[self.tenant, self.user] += 1


current_place: ContextVar[Place | None] = ContextVar("current_place", default=None)


def admit(tenant: Hashable, user: Hashable) -> None:
    """Counts the web server's current request as this user's, and waits until it gets a place."""
    if place := current_place.get():
        place.take(tenant, user)


@contextmanager
def stand_aside() -> Iterator[None]:
    """Gives up the request's place and database connection while it waits for an outside service, which may hang."""
    place = current_place.get()
    if place is None or connection.in_atomic_block:
        yield
        return
    with _lock:
        if _aside[place.tenant] >= (MOST_ASIDE if _aside.total() < MOST_ASIDE_IN_ALL else 1):
            raise Crowded
        _aside[place.tenant] += 1
    try:
        connection.close()
        place.leave()
        yield
    finally:
        with _lock:
            _count_down(_aside, place.tenant)
        place.take(place.tenant, place.user)


def _count_down(counts: Counter[Hashable], name: Hashable) -> None:
    counts[name] -= 1
    if not counts[name]:
        del counts[name]
